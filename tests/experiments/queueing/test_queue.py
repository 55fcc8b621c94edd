from datetime import timedelta

import pytest
from django.utils import timezone

from experiments.models import Blob, Experiment, Run, Status, Worker
from experiments.queueing import queue
from experiments.runs.preparing import Preparer
from experiments.runs.services import launch
from experiments.worker import sweeper

pytestmark = pytest.mark.usefixtures("toy")


def claim(worker):
    claimed = queue.claim(worker.name, "task")
    return claimed and claimed[0]


def stored(run):
    return Run.objects.get(pk=run.pk)


def expire(run, worker):
    Run.objects.filter(pk=run.pk).update(lease_until=timezone.now() - timedelta(minutes=1))
    sweeper.sweep(worker)
    Run.objects.filter(pk=run.pk).update(not_before=None)


def test_a_run_is_claimed_once(user, worker):
    run = launch(user, "toy", {"threads": 1})
    assert claim(worker) == run
    assert claim(worker) is None


def test_a_lone_run_gets_every_core_and_waiting_runs_share_them(user, worker):
    launch(user, "toy", {})
    alone = claim(worker)
    queue.finish(alone, Status.SUCCEEDED)
    for _ in range(3):
        launch(user, "toy", {})
    assert [alone.cores, claim(worker).cores, claim(worker).cores, claim(worker)] == [2, 1, 1, None]


def test_a_run_cannot_take_more_than_the_budget(user, worker):
    launch(user, "toy", {"threads": 64})
    assert claim(worker).cores == 2


def test_a_run_that_needs_the_whole_worker_leaves_no_core_idle_and_is_not_starved(user, worker):
    _, timed, passing, _ = [launch(user, "toy", {"threads": 1}) for _ in range(4)]
    Run.objects.filter(pk=timed.pk).update(alone=True)
    first, second = claim(worker), claim(worker)
    assert second == passing
    queue.finish(first, Status.SUCCEEDED)
    assert claim(worker) is None
    queue.finish(second, Status.SUCCEEDED)
    assert (claim(worker), claim(worker)) == (timed, None)


def test_a_big_study_does_not_starve_a_single_run(user, other, worker):
    study = Experiment.objects.create(owner=user, name="big", study="sweep", params={})
    runs = [Preparer(user).new("toy", {"threads": 1}) for _ in range(50)]
    for run in runs:
        run.experiment = study
    queue.enqueue(runs)
    single = launch(other, "toy", {"threads": 1})
    assert single in [claim(worker), claim(worker)]


def test_a_late_writer_is_fenced_out(user, worker):
    launch(user, "toy", {})
    frozen = claim(worker)
    expire(frozen, worker)
    successor = claim(worker)
    late = Blob.objects.create(name="late.npy")
    assert not queue.renew(frozen, 0.5, "late")
    assert not queue.finish(frozen, Status.SUCCEEDED, [late], result={"from": "frozen"})
    assert queue.finish(successor, Status.SUCCEEDED, result={"from": "successor"})
    assert stored(frozen).result == {"from": "successor"}
    assert not frozen.blobs.exists()


def test_a_live_lease_is_left_alone(user, worker):
    launch(user, "toy", {})
    run = claim(worker)
    sweeper.sweep(worker)
    assert queue.renew(run, 0.5, "half")
    assert (stored(run).progress, stored(run).stage) == (0.5, "half")


def test_a_crashed_run_rests_before_it_is_tried_again(user, worker):
    launch(user, "toy", {})
    claim(worker)
    queue.release(Run.objects.all(), queue.WORKER_DIED)
    assert Run.objects.get().status == Status.QUEUED
    assert Run.objects.get().not_before > Run.objects.get().created + timedelta(seconds=0.9)


def test_a_run_fails_after_five_attempts(user, worker):
    run = launch(user, "toy", {})
    for _ in range(5):
        assert stored(run).status == Status.QUEUED
        expire(claim(worker), worker)
    assert stored(run).status == Status.FAILED
    assert "tried 5 times. Its worker died" in stored(run).error


def test_stopping_a_worker_costs_its_runs_no_attempt(user, worker):
    run = launch(user, "toy", {})
    claim(worker)
    queue.retire(worker, crashed=False)
    assert (stored(run).status, stored(run).crashes) == (Status.QUEUED, 0)
    assert not Worker.objects.exists()


def test_cancelling_ends_a_queued_run_and_flags_a_running_one(user, worker):
    launch(user, "toy", {})
    running = claim(worker)
    waiting = launch(user, "toy", {})
    queue.cancel(Run.objects.all())
    assert stored(waiting).status == Status.CANCELLED
    assert not queue.renew(running, 0.5, "")
    expire(running, worker)
    assert stored(running).status == Status.CANCELLED


def test_a_launch_wakes_an_idle_worker_after_the_commit(
    user, worker, woken, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        launch(user, "toy", {})
        assert not woken
    assert woken == [worker.name]


def test_the_sweep_makes_up_for_a_lost_message(user, worker, woken):
    sweeper.sweep(worker)
    assert not woken
    launch(user, "toy", {})
    sweeper.sweep(worker)
    assert woken == [worker.name]


def test_the_sweep_deletes_only_old_loose_blobs(user, worker):
    run = launch(user, "toy", {})
    Blob.objects.bulk_create([Blob(name="kept", run=run), Blob(name="abandoned")])
    Blob.objects.update(created=timezone.now() - timedelta(days=2))
    Blob.objects.create(name="being written")
    sweeper.sweep(worker)
    assert set(Blob.objects.values_list("name", flat=True)) == {"kept", "being written"}
