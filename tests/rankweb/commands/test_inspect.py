import json

import pytest
from click.testing import CliRunner

from rankweb.cli import main


@pytest.fixture
def inspect(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "votes.csv").write_text("n,rank1,rank2\n3,Fig,Lime\n1,Lime,Lime\n2,,\n")
    (tmp_path / "matrix.csv").write_text("2,3,1\n3,1,2\n")
    (tmp_path / "names.csv").write_text("code,Colour\nFig,purple\nLime,green\n")
    return lambda *arguments: CliRunner().invoke(main, ["inspect", *arguments])


def test_json_has_the_promised_keys(inspect):
    found = json.loads(inspect("votes.csv", "--json").stdout)
    assert (found["items"], found["rankings"], found["empty"]) == (["Fig", "Lime"], 4, 2)
    assert found["first_choices"] == {"Fig": 3, "Lime": 1}


def test_the_text_says_how_the_file_was_read(inspect):
    text = inspect("votes.csv", "--items", "names.csv").stdout
    for part in ("4 rankings of 2 items", "Count: n", "Fig, then Lime", "twice: 1", "purple"):
        assert part in text


def test_a_question_names_the_option_that_answers_it(inspect):
    asked = inspect("matrix.csv")
    assert asked.exit_code == 1
    assert "--layout orderings" in asked.stderr
    assert "2, then 3, then 1" in inspect("matrix.csv", "--layout", "orderings").stdout


def test_an_export_never_overwrites_a_file(inspect):
    inspect("votes.csv", "--export", "votes.soi")
    assert json.loads(inspect("votes.soi", "--json").stdout)["rankings"] == 4
    assert "exists already" in inspect("votes.soi", "--export", "votes.csv").stderr
