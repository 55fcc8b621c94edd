import pytest

from experiments.models import Run
from experiments.studies import speed_up
from experiments.studies.base import Finding
from inference.posets import random_queries


def start(api, study, **params):
    return api.send("/experiments", {"study": study, "params": params}).json()


def test_the_cover_width_study_times_the_recipe_s_posets(api, signed_in, work):
    experiment = start(api, "cover-width", count=2, seed=3, time_limit=0.2)
    assert experiment["runs"]["total"] == 6
    runs = Run.objects.all()
    assert sorted(run.params["edges"] for run in runs) == sorted(
        q["edges"] for q in random_queries(2, 3)
    )
    assert all(run.alone for run in runs)
    work()
    assert api.fetch(f"/experiments/{experiment['id']}")["runs"]["succeeded"] == 6
    charts = api.fetch(f"/experiments/{experiment['id']}/figures")["charts"]
    assert list(charts) == ["size-30", "size-60", "size-100", "width", "finished"]
    link = charts["width"]["data"][0]["customdata"][0]
    assert "RIMDP alone" in signed_in.get(link).text


def test_a_poset_past_the_limit_is_drawn_as_a_cross_at_the_limit(api, work):
    wide = {"m": 60, "item_chance": [0.9, 0.9], "relation_chance": [0.05, 0.05]}
    pk = start(api, "cover-width", count=1, time_limit=0.05, **wide)["id"]
    work()
    run = api.fetch(f"/runs/{Run.objects.get().pk}")
    assert (run["status"], run["result"]["timed_out"]) == ("succeeded", True)
    rimdp = api.fetch(f"/experiments/{pk}/figures")["charts"]["width"]["data"][0]
    assert (rimdp["y"], rimdp["marker"]["symbol"]) == ([0.05], ["x"])


def test_the_speed_up_study_may_use_more_threads_than_cores(api, work):
    pk = start(api, "speed-up", threads=[3], repeats=2, seconds=0.02)["id"]
    work()
    assert sorted(run.provenance["threads"] for run in Run.objects.all()) == [1, 1, 3, 3]
    rows = api.fetch(f"/experiments/{pk}/figures")["tables"]["speed-up"]["rows"]
    assert [(row[0], row[-1] == "More threads than cores") for row in rows] == [
        (1, False),
        (3, True),
    ]


def test_speed_up_is_against_the_median_on_one_thread():
    times = [(1, 8), (1, 10), (1, 30), (4, 5), (4, 4), (4, 2)]
    findings = [Finding("", {"threads": n}, {}, "", seconds, False, 4) for n, seconds in times]
    [table] = speed_up.study.tables(speed_up.SpeedUpParams(), findings)
    assert table.rows[1][:6] == pytest.approx([4, 4, 2.5, 2, 5, 0.625])


def test_one_thread_is_no_faster_than_itself_and_noise_is_marked():
    times = [(1, 1), (1, 3), (2, 1), (2, 1.1)]
    findings = [Finding("", {"threads": n}, {}, "", seconds, False, 4) for n, seconds in times]
    one, two = speed_up.study.tables(speed_up.SpeedUpParams(), findings)[0].rows
    assert (one[2], one[5]) == (1, 1)
    assert ("busy" in one[-1], two[-1]) == (True, "")


def test_a_search_can_leave_out_the_runs_of_experiments(api):
    start(api, "cover-width", count=1)
    own = api.send("/runs", {"kind": "poset-probability", "params": {"poset": "a > b", "phi": 1}})
    assert len(api.fetch("/runs")["items"]) == 4
    assert [run["id"] for run in api.fetch("/runs", single=True)["items"]] == [own.json()["id"]]
