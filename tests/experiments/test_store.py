import io

import numpy as np
import pytest
from django.core.management import call_command
from django.db import connection
from django.db.backends.signals import connection_created

from experiments.kinds.base import Outcome
from experiments.models import Blob, Dataset, Run, Status
from experiments.runs.services import launch


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", check=True, dry_run=True)


@pytest.fixture
def full_disk(transactional_db):
    """SQLite answers a page limit exactly as it answers a full disk."""
    if connection.vendor != "sqlite":
        pytest.skip("only SQLite can be given a size limit")
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        [pages] = cursor.execute("PRAGMA page_count").fetchone()

    def limit(connection, **_):
        connection.connection.execute(f"PRAGMA max_page_count = {pages + 20}")

    limit(connection)
    connection_created.connect(limit)
    yield
    connection_created.disconnect(limit)
    connection.close()


def test_an_upload_to_a_full_disk_says_so_and_stores_nothing(full_disk, api):
    api.raise_request_exception = False
    file = io.BytesIO(b"Rank 1,Rank 2\n" + b"a,b\nb,a\n" * 50_000)
    answer = api.upload("/datasets", file=file)
    assert (answer.status_code, "disk is full" in answer.json()["error"]) == (507, True)
    assert not Dataset.objects.exists()
    assert not Blob.objects.exists()


def test_a_big_write_leaves_room_to_record_its_failure(user, toy, work, monkeypatch):
    if connection.vendor != "sqlite":
        pytest.skip("the reserve is on the embedded store's disk")
    monkeypatch.setattr("experiments.blobs.RESERVE_BYTES", 2**62)
    launch(user, "toy", {})
    work()
    assert Run.objects.get().error.startswith("The store's disk is full.")


def test_a_result_that_does_not_fit_the_disk_fails_with_that_reason(full_disk, user, toy, work):
    toy.compute = lambda params, job: Outcome({"label": "", "double": 0}, {"big": np.ones(10**5)})
    launch(user, "toy", {})
    for _ in range(5):
        Run.objects.update(not_before=None)
        work()
    assert Run.objects.get().status == Status.FAILED
    assert "disk is full" in Run.objects.get().error
