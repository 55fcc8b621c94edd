"""Every route, tried by a stranger and by a user who does not own what it names."""

import re

import pytest
from django.apps import apps
from django.test import Client
from django.urls import URLResolver, get_resolver

from experiments.datasets.services import create_dataset
from experiments.models import ApiToken, Dataset, Experiment, Poset, ReferenceRanking, Run
from experiments.runs.services import launch
from experiments.studies.services import start
from inference.formats import ReadOptions

SECRET = "SECRET-TEA"
PUBLIC = {"/healthz", "/sign-in/", "/sign-in/x", "/admin/login/"}
METHODS = ("get", "post", "put", "patch", "delete")
FILLING = {"file_name": "result.json", "name": "numbers", "kind_name": "toy", "suffix": "csv"}
FILLING |= {"index": 0, "action": "cancel", "study_name": "sweep", "app_label": "experiments"}
BODY = {"name": "taken", "shared": True, "items": ["a"], "relations": "a > b"}


def routes(patterns=None, prefix="/"):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        text = prefix + str(pattern.pattern).strip("^$").replace("\\", "")
        yield from (
            routes(pattern.url_patterns, text) if isinstance(pattern, URLResolver) else [text]
        )


def addresses(ids):
    """Fill each route in, once for each id if it takes one."""
    for route in set(routes()):
        template = re.sub(r"\(\?P<(\w+)>.*?\)|<(?:\w+:)?(\w+)>", r"{\1\2}", route)
        names = re.findall(r"{(\w+)}", template)
        for pk in ids if any(name.endswith(("pk", "id")) for name in names) else [None]:
            values = {
                name: pk if name.endswith(("pk", "id")) else FILLING.get(name, "x")
                for name in names
            }
            yield template.format(**values)


@pytest.fixture
def belongings(user, toy, work, api):
    """One of everything, all private and all named SECRET. Gives their ids."""
    table = f"Rank 1,Rank 2\n{SECRET},b\nb,{SECRET}\n".encode()
    create_dataset(user, table, f"{SECRET}.csv", ReadOptions())
    Poset.objects.create(owner=user, name=SECRET, items=[SECRET], relations=[])
    ReferenceRanking.objects.create(owner=user, name=SECRET, items=[SECRET])
    start(user, "sweep", {"kind": "toy", "grid": {"label": [SECRET]}}, SECRET)
    ApiToken.objects.update(name=SECRET)
    work()
    models = (ApiToken, Dataset, Experiment, Poset, ReferenceRanking, Run)
    return {model.objects.get().pk for model in models}


def snapshot(user):
    models = apps.get_app_config("experiments").get_models()
    owned = [model.objects.filter(owner=user) for model in models if hasattr(model, "owner")]
    return [list(rows.values()) for rows in [*owned, ApiToken.objects.filter(user=user)]]


def walk(visitor, ids):
    client = Client()
    for address in addresses(ids):
        for method in METHODS:
            if visitor and "_auth_user_id" not in client.session:  # one route signs out
                client.force_login(visitor)
            body = {} if method == "get" else {"data": BODY, "content_type": "application/json"}
            yield address, getattr(client, method)(address, **body)


def test_a_stranger_is_turned_away_everywhere(belongings):
    visited = set()
    for address, answer in walk(None, belongings):
        visited.add(address)
        to_sign_in = answer.status_code == 302 and re.match("/sign-in/|/admin/", answer.url)
        assert address in PUBLIC or to_sign_in or answer.status_code == 401, address
    assert len(visited) > 60


@pytest.mark.parametrize("administrator", [False, True])
def test_another_user_sees_and_changes_nothing(belongings, user, other, administrator):
    other.is_staff = other.is_superuser = administrator
    other.save()
    before = snapshot(user)
    for address, answer in walk(other, belongings):
        assert SECRET.encode() not in answer.getvalue(), address
    assert snapshot(user) == before


def test_what_is_shared_can_be_seen_but_not_changed(belongings, user, other, client):
    shared = [Dataset.objects.get(), Experiment.objects.get()]
    for thing in shared:
        thing.share(True)
    before = snapshot(user)
    client.force_login(other)
    for thing in [*shared, Run.objects.get()]:
        assert SECRET in client.get(thing.get_absolute_url()).text
    assert all(answer.status_code < 500 for _, answer in walk(other, belongings))
    assert snapshot(user) == before


def test_a_shared_run_does_not_show_its_private_dataset(belongings, other, client):
    Run.objects.update(
        dataset=Dataset.objects.get(), shared=True, name="Open", params={}, status="queued"
    )
    client.force_login(other)
    assert SECRET not in client.get(Run.objects.get().get_absolute_url()).text


def test_another_user_cannot_launch_on_private_inputs(belongings, other, client):
    client.force_login(other)
    for kind, params in [
        ("mixture", {"dataset": Dataset.objects.get().pk}),
        ("poset-probability", {"poset": Poset.objects.get().pk, "phi": 1}),
        (
            "poset-probability",
            {"edges": [], "reference": ReferenceRanking.objects.get().pk, "phi": 1},
        ),
    ]:
        body = {"kind": kind, "params": params}
        assert client.post("/api/runs", body, content_type="application/json").status_code == 404
    assert client.get("/runs/new/toy", {"from": Run.objects.get().pk}).status_code == 404


def test_shared_groups_do_not_show_the_private_lists(belongings, user, other, client, work):
    run = launch(user, "groups", {"dataset": Dataset.objects.get().pk, "clusters": 1})
    work()
    run.share(True)
    for visitor, sees_lists in ((user, True), (other, False)):
        client.force_login(visitor)
        export = client.get(f"/runs/{run.pk}/files/assignments.csv").getvalue()
        assert b"Probability" in export
        assert (f"b > {SECRET}".encode() in export) == sees_lists
