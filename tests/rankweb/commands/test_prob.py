import json
import math

import pytest
from click.testing import CliRunner

from rankweb.cli import main
from tests.inference.posets import oracle
from tests.inference.posets.cases import close

QUERIES = """\
{"id": "q1", "m": 3, "phi": 0.5, "edges": [[2, 0]], "cover_width": 1, "note": "ignored"}

{"reference": ["tea", "coffee", "milk"], "phi": 0.5, "edges": [["milk", "tea"]]}
{"id": 3, "m": 3, "insertion": [[1], [0.3, 0.7], [0, 0.3, 0.7]], "edges": [[2, 0], [2, 1]]}
"""
EXPECTED = close(oracle.log_probability(3, [(2, 0)], phi=0.5))


@pytest.fixture
def prob(tmp_path):
    def call(name, text, *options):
        (tmp_path / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
        return CliRunner().invoke(
            main, ["prob", str(tmp_path / name), *options], catch_exceptions=False
        )

    return call


def answers(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_each_query_gets_one_answer_in_order(prob):
    result = prob("queries.jsonl", QUERIES, "--json", "--method", "rimdp", "--threads", "2")
    assert result.exit_code == 0
    found = [(answer["id"], answer["log_probability"]) for answer in answers(result)]
    assert found == [("q1", EXPECTED), (None, EXPECTED), (3, None)]
    for answer in answers(result):
        assert answer.items() >= {"exact": True, "stderr": 0, "method": "rimdp"}.items()
        assert answer.keys() >= {"cover_width", "seconds"}


def test_a_bad_line_spoils_only_its_own_answer(prob):
    bad = '{"id": "loop", "m": 2, "phi": 1, "edges": [[0, 1], [1, 0]]}\n{"m": \n[1]\n'
    result = prob("queries.jsonl", bad + QUERIES, "--json")
    loop, broken, listed, good, *_ = answers(result)
    assert result.exit_code == 1
    assert loop == {"id": "loop", "error": "The relations contain a cycle: 0 > 1 > 0."}
    assert "Line 2 is not JSON" in broken["error"]
    assert "Line 3 is not a query" in listed["error"]
    assert good["log_probability"] == EXPECTED


def test_the_table_has_a_line_for_each_query(prob):
    lines = prob("queries.jsonl", QUERIES * 20, "--phi", "1").stdout.splitlines()
    assert len(lines) == 61
    assert lines[1].startswith("q1")
    assert lines[1].endswith("0.5 (3 linear extensions)")


def test_queries_may_come_from_standard_input_or_as_one_document():
    document = json.dumps({"m": 3, "phi": 0.5, "edges": [[2, 0]]}, indent=2)
    result = CliRunner().invoke(main, ["prob", "-", "--json"], input=document)
    assert answers(result)[0]["log_probability"] == EXPECTED


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("typed.txt", "a\nb\nc > a\n", []),
        ("matrix.txt", "0 0 0\n0 0 0\n1 0 0\n", []),
        ("edges.csv", "above,below\nc,a\n", ["--reference", "a,b,c"]),
    ],
)
def test_a_poset_file(prob, name, text, options):
    [answer] = answers(prob(name, text, "--phi", ".5", "--json", *options))
    assert answer["log_probability"] == EXPECTED


def test_the_reference_may_be_a_file(prob, tmp_path):
    (tmp_path / "order.txt").write_text("a\nb\nc\n")
    result = prob("p.txt", "c > a", "--phi", "1", "--reference", str(tmp_path / "order.txt"))
    assert "Probability 0.5" in result.stdout
    assert f"{math.log(0.5):.12g}" in result.stdout
    assert "Linear extensions" in result.stdout


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a > b", [], "--phi"),
        ("a > b", ["--phi", "2"], "at most 1"),
        ("a > b > a", ["--phi", "1"], "a > b > a"),
        ("a > b\nc", ["--phi", "1", "--reference", "a,b"], "'c' is not in the reference"),
        ("a > b", ["--phi", "1", "--reference", "missing.txt"], "no file 'missing.txt'"),
    ],
)
def test_bad_input_names_its_cause(prob, text, options, message):
    result = prob("p.txt", text, *options)
    assert result.exit_code == 1
    assert message in result.stderr


def test_the_known_counts_of_linear_extensions(shared):
    files = json.loads((shared / "data/expected.json").read_text())["files"]
    counts = {name: facts.get("linear_extensions") for name, facts in files.items()}
    quick = {name: n for name, n in counts.items() if n and "boolean_6" not in name}
    assert len(quick) > 10
    for name, count in quick.items():
        arguments = ["prob", str(shared / "data" / name), "--phi", "1", "--json"]
        assert answers(CliRunner().invoke(main, arguments))[0]["linear_extensions"] == count, name


def test_an_id_that_is_not_unicode_fails_only_its_own_line():
    rest = '"m": 2, "phi": 1, "edges": [[1, 0]]}'
    lines = '{"id": "a\\ud800", ' + rest + "\n{" + rest
    done = CliRunner().invoke(main, ["prob", "-", "--json"], input=lines)
    broken, answered = map(json.loads, done.stdout.splitlines())
    assert "Line 1 is not JSON" in broken["error"]
    assert answered["exact"]


def test_a_value_that_is_no_number_is_a_usage_error(prob):
    result = prob("p.txt", "a > b", "--phi", "half")
    assert result.exit_code == 2
    assert "'--phi': Give a number" in result.stderr
