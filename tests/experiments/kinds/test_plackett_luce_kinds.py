"""The four Plackett-Luce kinds, through the command, the API and the pages."""

import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from django.core.files.uploadedfile import SimpleUploadedFile

from experiments.kinds import find_kind
from experiments.kinds.base import Job
from experiments.kinds.common.cluster_display import ClusterView, describe_clusters
from experiments.kinds.common.fitting import stored_draws
from experiments.models import Run
from experiments.runs.outcomes import read_outcome
from inference.formats import preflib_pieces
from inference.plackett_luce import fit_groups
from rankweb.cli import main
from tests.inference.plackett_luce.samples import three_groups

ITEMS = ("<script>x</script>", *"BCDEFGHIJKL")
RANKINGS = replace(three_groups(300)[0], items=ITEMS)
FILE = "".join(preflib_pieces(RANKINGS))
SHORT = {"sweeps": 100}
MODELS = {
    "plackett-luce": (SHORT | {"posterior": True}, {"log_likelihood", "weights", "posterior"}),
    "nonparametric": (SHORT, {"weights", "unseen_mass", "alpha", "sigma"}),
    "mixture": (SHORT, {"clusters", "assignments"}),
    "groups": ({}, {"clusters", "assignments", "log_likelihood"}),
}


@pytest.fixture
def fit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lists.soi").write_text(FILE)
    (tmp_path / "test.csv").write_text("n,rank1,rank2\n3,C,B\n1,L,\n")
    (tmp_path / "new.csv").write_text("rank1,rank2\nC,Zed\n")
    (tmp_path / "unbeaten.csv").write_text("rank1,rank2,rank3\nA,B,C\nA,C,B\n")
    return lambda *arguments: CliRunner().invoke(main, ["fit", *arguments])


@pytest.fixture
def finished(api, work):
    def run(kind, **params):
        file = SimpleUploadedFile("lists.soi", FILE.encode())
        dataset = api.upload("/datasets", file=file, lists="top").json()["id"]
        pk = api.send("/runs", {"kind": kind, "params": params | {"dataset": dataset}}).json()["id"]
        work()
        assert api.fetch(f"/runs/{pk}")["status"] == "succeeded"
        return Run.objects.get(pk=pk)

    return run


def rows_of(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


@pytest.mark.parametrize("model", MODELS)
def test_the_command_gives_the_promised_keys_and_a_readable_table(fit, model):
    params, keys = MODELS[model]
    flags = [
        f"--{name}" if value is True else f"--{name}={value}" for name, value in params.items()
    ]
    arguments = [model, "lists.soi", "--lists", "top", "--test", "test.csv", *flags]
    result = json.loads(fit(*arguments, "--json").stdout)
    assert keys | {"seconds", "test_log_likelihood"} <= set(result)
    assert -6 < result["test_log_likelihood"] < -2
    if "clusters" in keys:
        sizes = [cluster["size"] for cluster in result["clusters"]]
        assert np.bincount(result["assignments"]).tolist() == sizes
        assert sum(result["clusters"][0]["weights"].values()) == pytest.approx(1)
    assert "Score on the test file" in fit(*arguments).stdout


def test_the_test_score_is_the_mean_log_chance_under_the_weights(fit):
    arguments = ["plackett-luce", "lists.soi", "--lists", "top", "--test", "test.csv", "--json"]
    result = json.loads(fit(*arguments).stdout)
    b, c, last = (result["weights"][item] for item in "BCL")
    exact = (3 * np.log(c * b / (1 - c)) + np.log(last)) / 4
    assert result["test_log_likelihood"] == pytest.approx(exact)


def test_only_an_open_model_scores_a_new_item(fit):
    arguments = ["mixture", "lists.soi", "--test", "new.csv", "--sweeps", "40", "--json", "--lists"]
    assert '"Zed"' in fit(*arguments, "top").stderr
    assert json.loads(fit(*arguments, "open").stdout)["test_log_likelihood"] < -5


def test_an_unbeaten_item_is_named_and_the_estimate_labelled(fit):
    result = json.loads(fit("plackett-luce", "unbeaten.csv", "--json").stdout)
    assert (result["estimate"], result["runaways"]["unbeaten"]) == ("posterior mean", ["A"])
    assert "Bayesian" in fit("plackett-luce", "unbeaten.csv").stdout


@pytest.mark.parametrize("model", MODELS)
def test_the_page_has_a_verdict_and_every_table_downloads(signed_in, finished, model):
    run = finished(model, **MODELS[model][0])
    page = signed_in.get(run.get_absolute_url()).text
    assert run.result["verdict"] in page
    assert "R-hat" in page
    assert "<script>x" not in page
    for table in find_kind(model).tables(read_outcome(run)):
        rows = rows_of(signed_in.get(f"/runs/{run.pk}/files/{table.name}.csv"))
        assert len(rows) == len(table.rows) > 0
    draws = np.load(io.BytesIO(signed_in.get(f"/runs/{run.pk}/files/arrays.npz").getvalue()))
    assert draws["posterior_weights"].sum(axis=1) == pytest.approx(1)


def test_descriptions_and_assignments_reach_the_downloads(signed_in, finished):
    run = finished("groups", clusters=3)
    signed_in.post(f"/runs/{run.pk}/describe", {"key": "group 2", "text": "The middle"})
    clusters = rows_of(signed_in.get(f"/runs/{run.pk}/files/clusters.csv"))
    assert [row["Description"] for row in clusters] == ["", "The middle", ""]
    people = rows_of(signed_in.get(f"/runs/{run.pk}/files/assignments.csv"))
    assert sum(row["Group"] == "2" for row in people) == int(clusters[1]["Size"])
    named = {(row["Group"], row["Description"]) for row in people}
    assert named == {("1", ""), ("2", "The middle"), ("3", "")}


def test_an_answer_keeps_the_descriptions_of_its_fit(api, signed_in, finished, work):
    fit = finished("groups", clusters=3)
    signed_in.post(f"/runs/{fit.pk}/describe", {"key": "group 2", "text": "The middle"})
    asked = api.send("/runs", {"kind": "ask", "params": {"run": fit.pk, "poset": "B > C"}}).json()
    work()
    chances = rows_of(signed_in.get(f"/runs/{asked['id']}/files/chances.csv"))
    assert [row["Description"] for row in chances] == ["", "", "The middle", ""]


def test_the_summary_downloads_its_numbers_as_numbers(signed_in, finished):
    run = finished("groups", clusters=3)
    rows = rows_of(signed_in.get(f"/runs/{run.pk}/files/summary.csv"))
    facts = {row["Measure"]: row["Value"] for row in rows}
    assert float(facts["Log-likelihood"]) == run.result["log_likelihood"]


def test_a_stored_fit_scores_lists_as_it_did_when_fresh(finished):
    outcome = read_outcome(finished("groups", clusters=3))
    scores = stored_draws(outcome, "estimate").score(RANKINGS)
    assert scores.sum() == pytest.approx(outcome.result["log_likelihood"])
    assert len(stored_draws(outcome, "posterior")) > 100


def test_small_clusters_share_one_row_and_unstable_ones_are_marked():
    kind = find_kind("groups")
    outcome = kind.run(kind.Params(clusters=3), Job(load_rankings=lambda: RANKINGS))
    first, *others = describe_clusters(fit_groups(RANKINGS, clusters=3))[0]["clusters"]
    clusters = [first | {"size": 296, "stability": 0.3}, *(c | {"size": 2} for c in others)]
    outcome.result["clusters"] = clusters
    rows = ClusterView(outcome, "cluster", "chain").tables({})[0].rows
    assert [(row[0], row[1], row[7]) for row in rows] == [(1, 296, "unstable"), ("Others", 4, "")]
