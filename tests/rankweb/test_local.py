"""Runs and studies with no server: from Python, and from the commands built on it."""

import csv
import json
import shutil

import pytest
from click.testing import CliRunner

import inference
import rankweb
from experiments.kinds import all_kinds
from rankweb.cli import main

FIT = ("fit", "groups", "drinks.soi", "--lists=top", "--clusters=3")


@pytest.fixture
def command(example_file, tmp_path, monkeypatch):
    shutil.copy(example_file, tmp_path)
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.fixture(scope="module")
def rankings(example_file):
    return inference.read_rankings(example_file, lists="top")


def rows(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_a_saved_fit_holds_its_tables_and_answers_as_the_library_does(command, rankings, tmp_path):
    command(*FIT, "--out", "fit")
    fit = inference.fit_groups(rankings, clusters=3)
    groups = [int(row["Group"]) - 1 for row in rows(tmp_path / "fit/assignments.csv")]
    assert groups == fit.assignments.tolist()
    assert "What each group prefers" in (tmp_path / "fit/charts.html").read_text()

    asked = json.loads(command("ask", "fit", "Tea > Coffee", "Tea > Milk", "--json").stdout)
    expected = inference.ask(fit, "Tea > Coffee\nTea > Milk", rankings)
    assert asked["probability"] == pytest.approx(expected.overall.probability, rel=1e-12)
    assert asked["data"]["agree"] == expected.data.agree
    assert "Their next choice" in command("predict", "fit", "Tea", "Milk").stdout


def test_saving_never_overwrites(command, tmp_path):
    refused = command(*FIT, "--out", ".")
    assert "is not empty" in refused.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["drinks.soi"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("arrays.npz", "PK\x03\x04", "cannot be used"),
        ("run.json", '{"format": 99}', "Another release"),
        ("run.json", '{"format": 1, "kind": "compare"}', "not a fitted model"),
    ],
)
def test_a_folder_that_cannot_be_asked_says_why(command, tmp_path, name, content, message):
    assert "holds no saved fit" in command("ask", ".", "Tea > Milk").stderr
    command("fit", "plackett-luce", "drinks.soi", "--lists=top", "--out", "fit")
    (tmp_path / "fit" / name).write_text(content)
    assert message in command("ask", "fit", "Tea > Milk").stderr


def test_labels_stay_text_in_what_is_saved(tmp_path):
    labels = ["=1+1", "</script><img src=x>"]
    rankings = inference.read_rankings([labels, labels, labels[::-1]])
    rankweb.analyse("plackett-luce", rankings).save(tmp_path)
    assert rows(tmp_path / "shares.csv")[0]["Item"] == "'=1+1"
    assert "<img src=x>" not in (tmp_path / "charts.html").read_text()


def test_a_report_gives_records_and_figures_and_can_be_asked(rankings):
    fit = rankweb.analyse("plackett-luce", rankings)
    shares = {row["Item"]: row["Share"] for row in fit.table("shares")}
    assert shares == fit.result["weights"]
    assert fit.chart("shares").data[0].x[0] == max(shares.values())
    asked = rankweb.analyse("ask", fit, poset="Tea > Milk").result["probability"]
    assert asked == pytest.approx(shares["Tea"] / (shares["Tea"] + shares["Milk"]), rel=1e-9)
    with pytest.raises(inference.InputError, match="Choose from: shares"):
        fit.table("weights")
    with pytest.raises(inference.InputError, match="takes a fit"):
        rankweb.analyse("ask", rankings, poset="Tea > Milk")


def test_a_study_of_the_paper_runs_from_the_command(command, tmp_path):
    printed = command("study", "cover-width", "--count=2", "--m=30,60", "--out=study").stdout
    assert "RIMDP alone beside the planner" in printed
    assert [row["m"] for row in rows(tmp_path / "study/runs.csv")] == ["30", "60"] * 2
    assert "Time against cover width" in (tmp_path / "study/charts.html").read_text()


def test_a_sweep_takes_a_file(command, rankings):
    grid = ("--kind=mallows", '--grid={"clusters": [1, 2]}', "--lists=top", "--json")
    runs = json.loads(command("study", "sweep", "drinks.soi", *grid).stdout)["runs"]
    expected = [inference.fit_mallows(rankings, clusters=n).log_likelihood for n in (1, 2)]
    assert [run["log_likelihood"] for run in runs] == expected


def test_a_run_of_a_study_that_reaches_its_limit_is_a_finding():
    [wide] = inference.random_queries(1, 1, [inference.Recipe(60, (0.9, 0.9), (0.05, 0.05))])
    shared = wide | {"method": "rimdp", "time_limit": 0.05}
    study = rankweb.study("sweep", kind="poset-probability", params=shared, grid={"phi": [0.5]})
    assert [run["timed_out"] for run in study.result["runs"]] == [True]


def test_exported_groups_join_the_file_s_rows_past_empty_and_tall_ones(command, tmp_path):
    lines = ['"two\nlines",Fig,Lime', "x,,", "x,Lime,Fig", "", "x,Lime,Lime", ",,"] * 5
    (tmp_path / "votes.csv").write_text("\n".join(["Remark,Rank 1,Rank 2", *lines, ""]))
    done = command("fit", "groups", "votes.csv", "--lists=top", "--clusters=2", "--out=fit")
    assert "Named an item twice: 5" in done.stderr
    exported = rows(tmp_path / "fit/assignments.csv")
    expected = {0: "Fig > Lime", 2: "Lime > Fig", 4: "Lime"}
    assert {int(row["Row in the file"]): row["Ranking"] for row in exported} == {
        at + 2: expected[at % 6] for at in range(len(lines)) if at % 6 in expected
    }


def test_simulated_lists_are_saved_as_a_file_that_reads_back(tmp_path):
    rankings = inference.read_rankings([["Age >65", "1"], ["1", "Age >65"]])
    fit = rankweb.analyse("plackett-luce", rankings)
    rankweb.analyse("simulate", fit, count=30, length=1).save(tmp_path)
    again = inference.read_rankings(tmp_path / "simulated.soi")
    assert (again.items, again.total, again.lists) == (rankings.items, 30, "top")


def test_a_sweep_keeps_its_other_runs_when_one_fails(command, tmp_path):
    (tmp_path / "few.csv").write_text("Rank 1,Rank 2\na,b\nb,a\na,b\n")
    done = command(
        "study", "sweep", "few.csv", "--kind=groups", '--grid={"clusters": [9, 1]}', "--out=s"
    )
    assert (done.exit_code, "clusters = 9: The number" in done.stderr) == (1, True)
    assert [row["clusters"] for row in rows(tmp_path / "s/runs.csv")] == ["1"]


def test_every_question_is_a_command(command):
    for name in (name for name, kind in all_kinds().items() if kind.takes_fit):
        assert f"{name} [OPTIONS] FIT" in command(name, "--help").stdout
