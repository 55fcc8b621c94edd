import csv
import io

import pytest

from experiments.models import Experiment, Run
from inference.errors import InputError
from inference.posets import TimeLimitError

pytestmark = pytest.mark.usefixtures("toy")


def sweep(api, **grid):
    return api.send("/experiments", {"study": "sweep", "params": {"kind": "toy", "grid": grid}})


def counts(api, pk):
    return {
        status: count for status, count in api.fetch(f"/experiments/{pk}")["runs"].items() if count
    }


def raise_once(error):
    errors = [error]

    def meanwhile(job):
        if errors:
            raise errors.pop()

    return meanwhile


def test_a_grid_gives_a_run_for_each_point_and_a_line_for_each_other_value(api, work):
    pk = sweep(api, number=[3, 1, 2], label=["a", "b"]).json()["id"]
    assert counts(api, pk) == {"total": 6, "queued": 6}
    work()
    lines = api.fetch(f"/experiments/{pk}/figures")["charts"]["double"]["data"]
    assert [(line["name"], line["x"], line["y"]) for line in lines] == [
        ("label = a", [1, 2, 3], [2, 4, 6]),
        ("label = b", [1, 2, 3], [2, 4, 6]),
    ]
    assert lines[0]["customdata"][2] == Run.objects.last().get_absolute_url()


def test_one_bad_point_refuses_the_whole_sweep(api):
    assert "number:" in sweep(api, number=[1, "many"]).json()["error"]
    assert not Experiment.objects.exists()


def test_a_setting_that_the_kind_would_ignore_cannot_be_swept(api):
    params = {"kind": "poset-probability", "params": {"edges": "a > b", "phi": 1}}
    body = {"study": "sweep", "params": params | {"grid": {"spread": [0.1, 0.9]}}}
    assert "no setting 'spread'" in api.send("/experiments", body).json()["error"]


def test_a_grid_past_the_limit_is_refused(api):
    values = list(range(1000))
    assert "1,000,000 points" in sweep(api, number=values, seed=values).json()["error"]


def test_cancel_then_resume(api, work):
    pk = sweep(api, number=[1, 2]).json()["id"]
    assert api.send(f"/experiments/{pk}/cancel").json()["runs"]["cancelled"] == 2
    api.send(f"/experiments/{pk}/resume")
    work()
    assert counts(api, pk) == {"total": 2, "succeeded": 2}


def test_retrying_repeats_only_the_failures(api, toy, work):
    toy.meanwhile = raise_once(InputError("Not now."))
    pk = sweep(api, number=[1, 2]).json()["id"]
    work()
    api.send(f"/experiments/{pk}/retry")
    assert counts(api, pk) == {"total": 2, "succeeded": 1, "queued": 1}


def test_a_run_that_reaches_its_limit_has_measured_something(api, signed_in, toy, work):
    toy.meanwhile = raise_once(TimeLimitError("It needs an hour."))
    pk = sweep(api, number=[1, 2]).json()["id"]
    work()
    limited = Run.objects.get(timed_out=True)
    assert counts(api, pk) == {"total": 2, "succeeded": 2}
    assert api.fetch(f"/runs/{limited.pk}")["result"]["timed_out"] is True
    assert "It needs an hour." in signed_in.get(limited.get_absolute_url()).text
    assert api.fetch(f"/experiments/{pk}/figures")["charts"]["double"]["data"][0]["y"] == [None, 4]


def test_the_form_starts_a_sweep_that_exports_and_compares(signed_in, work):
    signed_in.post("/experiments/new/sweep?kind=toy", {"vary": "number", "over": "1, 2.5"})
    work()
    experiment = Experiment.objects.get()
    assert "Double against Number" in signed_in.get(experiment.get_absolute_url()).text
    export = signed_in.get("/runs/export.csv", {"experiment": experiment.pk, "sort": "id"})
    rows = csv.DictReader(io.StringIO(export.getvalue().decode("utf-8-sig")))
    assert [(row["number"], row["double"]) for row in rows] == [("1", "2.0"), ("2.5", "5.0")]
    compared = signed_in.get("/runs/compare", {"id": [run.pk for run in experiment.runs.all()]})
    differing = {row.title for row in compared.context["rows"] if row.differs}
    assert differing - {"Seconds"} == {"Result", "Double", "Number"}
