import sys
import threading

import numpy as np
import pytest

from experiments import blobs
from experiments.models import Run, Status
from experiments.queueing import queue
from experiments.runs.outcomes import read_outcome
from experiments.runs.services import launch
from experiments.worker import executor
from experiments.worker.lease import Lease
from inference.errors import InputError, TooBigError
from tests.installation import wait_for


def ended(user, work, **params):
    run = launch(user, "toy", params)
    work()
    return Run.objects.get(pk=run.pk)


def test_a_result_comes_back_whole_with_its_record(user, toy, work, monkeypatch):
    monkeypatch.setattr(blobs, "CHUNK_BYTES", 50)
    run = ended(user, work, number=4, seed=7, label="nul\0")
    outcome = read_outcome(run)
    assert list(outcome.result) == ["double", "label", "each", "seconds"]
    assert (outcome.result["double"], outcome.result["label"]) == (8, "nul\0")
    assert outcome.result["each"].tolist() == [0, 1, 2]
    assert outcome.arrays["draws"].tolist() == [[1, 0], [0, 1]]
    assert run.params["seed"] == 7
    assert run.provenance["versions"]["numpy"] == np.__version__


@pytest.mark.parametrize(
    ("error", "words"), [(InputError("No such tea."), "No such tea."), (KeyError(3), "A fault in")]
)
def test_a_failure_gives_its_reason_and_spares_the_next_run(user, toy, work, error, words):
    errors = [error]

    def fail_once(job):
        if errors:
            raise errors.pop()

    toy.meanwhile = fail_once
    failed = launch(user, "toy", {})
    assert ended(user, work).status == Status.SUCCEEDED
    failed.refresh_from_db()
    assert failed.status == Status.FAILED
    assert words in failed.error


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
def test_a_run_that_outgrows_its_memory_fails_with_the_limit(user, toy, work):
    toy.meanwhile = lambda job: np.empty(6 * 10**9, np.uint8)
    assert "more than the 4 GB" in ended(user, work).error


def test_a_run_whose_share_of_memory_is_too_little_gets_all_of_it(user, toy, work):
    offered = []

    def need_three_gigabytes(job):
        offered.append((job.threads, job.memory_limit))
        if job.memory_limit < 3e9:
            raise TooBigError("Too little memory.")

    toy.meanwhile = need_three_gigabytes
    assert ended(user, work, threads=1).status == Status.SUCCEEDED
    assert offered == [(1, 2e9), (1, 4e9)]


@pytest.mark.django_db(transaction=True)
def test_progress_is_recorded_and_a_cancellation_stops_the_work(user, toy, worker):
    def compute_for_ever(job):
        job.progress(0.25, "Stirring")
        wait_for(Run.objects.filter(progress=0.25, stage="Stirring").exists, 20)
        queue.cancel(Run.objects.all())
        wait_for(lambda: job.progress(0.5, "Still stirring"), 20)

    toy.meanwhile = compute_for_ever
    launch(user, "toy", {})
    executor.work(worker.name, "task")
    assert Run.objects.get().status == Status.CANCELLED


@pytest.mark.django_db(transaction=True)
def test_work_that_ignores_a_cancellation_is_aborted(user, toy, worker):
    launch(user, "toy", {})
    aborted = threading.Event()
    with Lease(queue.claim(worker.name, "task")[0], aborted.set):
        queue.cancel(Run.objects.all())
        assert aborted.wait(30)
