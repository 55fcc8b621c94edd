"""Mallows fits, questions to any fit, and comparisons: through the command, the API and pages."""

import csv
import json
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
from click.testing import CliRunner
from django.core.files.uploadedfile import SimpleUploadedFile

import inference
from experiments.kinds import find_kind
from experiments.kinds.base import Job
from experiments.models import Dataset, ReferenceRanking, Run
from experiments.runs import snippets
from inference.formats import preflib_pieces
from rankweb.cli import main

ITEMS = ("<b>A</b>", *"BCDE")
RANKINGS = replace(
    inference.simulate_mixture([[40, 12, 4, 1, 1], [1, 1, 4, 12, 40]], 300, length=3)[0],
    items=ITEMS,
)
FILE = "".join(preflib_pieces(RANKINGS))
PAIRS = "judge,winner,loser\n1,a,b\n1,b,c\n1,c,a\n2,a,b\n2,a,c\n3,b,c\n"
FITS = {
    "mallows": {"clusters": 2},
    "plackett-luce": {"posterior": True, "sweeps": 100},
    "nonparametric": {"sweeps": 100},
    "groups": {"clusters": 2},
    "mixture": {"sweeps": 100},
}


@pytest.fixture
def upload(api):
    def send(name="lists.soi", text=FILE, lists="top"):
        file = SimpleUploadedFile(name, text.encode())
        return api.upload("/datasets", file=file, lists=lists).json()["id"]

    return send


@pytest.fixture
def finish(api, work):
    def run(kind, **params):
        pk = api.send("/runs", {"kind": kind, "params": params}).json()["id"]
        work()
        return api.fetch(f"/runs/{pk}")

    return run


@pytest.fixture
def page_of(signed_in):
    def read(run):
        text = signed_in.get(f"/runs/{run['id']}", follow=True).content.decode()
        assert ITEMS[0] not in text
        return text

    return read


@pytest.fixture
def lists_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lists.soi").write_text(FILE)


def test_the_command_gives_the_fixed_keys(lists_file):
    arguments = ["fit", "mallows", "lists.soi", "--lists", "top", "--clusters", "2"]
    printed = CliRunner().invoke(main, [*arguments, "--test", "lists.soi", "--json"]).stdout
    result = json.loads(printed)
    assert result["test_log_likelihood"] == pytest.approx(result["log_likelihood"] / 300)
    assert {cluster["reference"][0] for cluster in result["clusters"]} == {ITEMS[0], "E"}
    assert sum(cluster["share"] for cluster in result["clusters"]) == pytest.approx(1)
    assert all(0 < cluster["phi"] < 1 for cluster in result["clusters"])
    assert "Firmness" in CliRunner().invoke(main, arguments).stdout


def test_a_fit_outlives_a_test_score_that_is_refused(lists_file, monkeypatch):
    monkeypatch.setattr("inference.MallowsModel.scores", Mock(side_effect=inference.TooBigError))
    arguments = ["fit", "mallows", "lists.soi", "--lists", "top", "--test", "lists.soi"]
    assert "would take too long" in CliRunner().invoke(main, arguments).stdout
    result = json.loads(CliRunner().invoke(main, [*arguments, "--json"]).stdout)
    assert result["test_log_likelihood"] is None
    assert result["log_likelihood"] < 0


def test_the_page_says_how_it_was_found_and_the_ranking_can_be_saved(
    signed_in, upload, finish, page_of
):
    run = finish("mallows", dataset=upload())
    assert "proven optimum: no ranking fits better" in page_of(run)
    signed_in.post(f"/runs/{run['id']}/products/0")
    assert ReferenceRanking.objects.get().items == run["result"]["clusters"][0]["reference"]


def test_each_list_downloads_with_its_cluster_s_description(signed_in, upload, finish):
    pk = finish("mallows", dataset=upload(), clusters=2)["id"]
    signed_in.post(f"/runs/{pk}/describe", {"key": "cluster 2", "text": "=Rebels"})
    text = signed_in.get(f"/runs/{pk}/files/assignments.csv").getvalue().decode("utf-8-sig")
    named = {(row["Cluster"], row["Description"]) for row in csv.DictReader(text.splitlines())}
    assert named == {("1", ""), ("2", "'=Rebels")}


def test_the_page_counts_judges_with_a_cycle(upload, finish, page_of):
    text = page_of(finish("mallows", dataset=upload("pairs.csv", PAIRS, "subset")))
    assert "1 of the 3 judges contain a cycle" in text
    assert "local search" in text


def test_the_form_warns_of_hours_and_is_silent_on_a_quick_fit():
    rng, kind = np.random.default_rng(0), find_kind("mallows")
    rows = [rng.permutation(100)[:30].tolist() for _ in range(5000)]
    wide = inference.Rankings.from_lists(rows, lists="subset")
    assert "days" in kind.forecast(kind.Params(thorough=True), Job(load_rankings=lambda: wide))
    assert kind.forecast(kind.Params(), Job(load_rankings=lambda: RANKINGS)) == ""


@pytest.mark.parametrize("model", FITS)
def test_a_stored_fit_answers_as_the_library_does(model, lists_file, upload, finish, page_of):
    fit = finish(model, dataset=upload(), **FITS[model])["id"]
    asked = finish("ask", run=fit, poset='"<b>A</b>" > B\n"<b>A</b>" > C')
    names = {}
    exec(snippets.python(Run.objects.get(pk=asked["id"])), names)
    result, expected = asked["result"], names["result"]
    chances = zip(
        [result, *result["clusters"]], [expected.overall, *expected.clusters], strict=True
    )
    for stored, fresh in chances:
        assert stored["probability"] == pytest.approx(fresh.probability, rel=1e-9)
        assert stored["interval"] == (fresh.interval and pytest.approx(fresh.interval, rel=1e-9))
        assert (stored["interval"] is None) == (model == "mallows")
    assert sum(result["data"][key] for key in ("agree", "disagree", "undecided")) == 300
    assert "What the data say" in page_of(asked)

    predicted = finish("predict", run=fit, choices=["E"])
    expected = inference.predict(names["fit"], ["E"])
    assert predicted["result"]["next_choices"] == pytest.approx(expected.next_choices)
    assert predicted["result"]["clusters"] == pytest.approx(expected.clusters)
    assert "Their next choice" in page_of(predicted)

    simulated = finish("simulate", run=fit, count=40, length=2)
    expected = inference.simulate(names["fit"], 40, length=2).rankings
    assert simulated["result"]["first_choices"] == expected.first_choices()
    assert "40 lists of 2 items" in page_of(simulated)


def test_simulated_lists_become_a_dataset(signed_in, upload, finish):
    run = finish("simulate", run=finish("mallows", dataset=upload())["id"], count=40, length=2)
    signed_in.post(f"/runs/{run['id']}/products/0")
    assert finish("mallows", dataset=Dataset.objects.latest("pk").pk)["result"]["people"] == 40


def test_a_fit_still_answers_when_its_dataset_is_gone(api, upload, finish, page_of):
    dataset = upload()
    fit = finish("mallows", dataset=dataset)["id"]
    api.send(f"/datasets/{dataset}", method="delete")
    asked = finish("ask", run=fit, poset="B > C")
    assert asked["result"]["data"] is None
    assert "no longer available" in page_of(asked)


def test_an_unknown_item_is_named_at_launch(api, upload, finish):
    params = {"run": finish("mallows", dataset=upload())["id"], "poset": "B > Zed"}
    assert 'no item "Zed"' in api.send("/runs", {"kind": "ask", "params": params}).json()["error"]


def test_models_are_compared_in_one_table_and_chart(api, upload, finish, page_of):
    run = finish("compare", dataset=upload(), models=["plackett-luce", "mallows", "mallows 2"])
    standings = run["result"]["standings"]
    assert run["result"]["best"] == "mallows 2"
    assert [each["clearly_worse"] for each in standings] == [False, True, True]
    assert "Behind the best" in page_of(run)
    assert api.send("/runs", {"kind": "ask", "params": {"run": run["id"]}}).status_code == 400
