import numpy as np
import pytest
from django.test import Client
from django.utils import timezone

from experiments.accounts.keys import new_api_token
from experiments.display import Chart, Column, Table
from experiments.kinds import all_kinds
from experiments.kinds.base import BaseParams, Kind, Outcome
from experiments.models import Worker
from experiments.worker import executor


class Toy(Kind):
    """Doubles a number, after calling whatever a test puts in `meanwhile`."""

    name = "toy"
    title = "Toy"
    summary = "Doubles a number."
    measures = {"double": "Double"}

    class Params(BaseParams):
        number: float = 1
        label: str = "plain"

    def __init__(self):
        self.meanwhile = lambda job: None

    def compute(self, params, job):
        self.meanwhile(job)
        result = {"double": 2 * params.number, "label": params.label, "each": np.arange(3)}
        return Outcome(result, {"draws": np.eye(2)})

    def headline(self, result):
        return f"{result['label']} is {result['double']}"

    def tables(self, outcome):
        columns = [
            Column("Label"),
            Column("Double", ".1f", bar=True),
            Column("Note", editable=True),
        ]
        row = [outcome.result["label"], outcome.result["double"], "first"]
        return [Table("numbers", "Numbers", columns, [row])]

    def charts(self, outcome):
        return [Chart("bars", "Bars", [{"type": "bar", "x": [outcome.result["label"]], "y": [1]}])]


@pytest.fixture
def toy(monkeypatch):
    monkeypatch.setitem(all_kinds(), "toy", Toy())
    return all_kinds()["toy"]


@pytest.fixture
def user(django_user_model):
    return django_user_model.objects.create_user("owner")


@pytest.fixture
def other(django_user_model):
    return django_user_model.objects.create_user("other")


@pytest.fixture
def signed_in(client, user):
    client.force_login(user)
    return client


class Api(Client):
    """Sends JSON with a token. `upload` sends a form."""

    def __init__(self, user):
        token = new_api_token(user, "test")
        super().__init__(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {token}"})

    def send(self, route, body=None, method="post"):
        return getattr(self, method)(f"/api{route}", body, content_type="application/json")

    def fetch(self, route, **query):
        return self.get(f"/api{route}", query).json()

    def upload(self, route, **fields):
        return self.post(f"/api{route}", fields)


@pytest.fixture
def api(user):
    return Api(user)


@pytest.fixture(autouse=True)
def woken(monkeypatch):
    """The workers that were sent a message. Real brokers are tested through a real server."""
    names = []
    monkeypatch.setattr(
        "celery.app.base.Celery.send_task", lambda _, task, queue, **__: names.append(queue.name)
    )
    return names


@pytest.fixture
def worker(db, monkeypatch):
    monkeypatch.setattr(executor.Attempt, "_abort", lambda _: None)  # it would end pytest itself
    return Worker.objects.create(name="here", cores=2, memory=4 * 10**9, seen=timezone.now())


@pytest.fixture
def work(worker, monkeypatch):
    """Call this to execute the queued runs in this process."""
    # The lease's thread could not see this test's transaction, and would stop the run.
    monkeypatch.setattr("experiments.worker.lease.BEAT_SECONDS", 3600)
    return lambda: executor.work(worker.name, "task")
