import json
import math
from contextlib import suppress
from itertools import pairwise

import pytest
from hypothesis import given, settings

from inference.errors import InputError
from inference.posets import METHODS, Poset, poset_probability
from tests.inference.posets import oracle
from tests.inference.posets.cases import (
    PHIS,
    close,
    non_crossing_tree,
    random_edges,
    random_model,
    rngs,
    series_parallel,
)

GENERAL = ("auto", "rimdp", "sweep")


def log_of(edges, m, **options):
    answer = poset_probability(edges, m, **options)
    assert answer.exact
    assert answer.stderr == 0
    return answer.log_probability


@settings(max_examples=400)
@given(rngs)
def test_every_method_that_applies_matches_the_sum_over_all_rankings(rng):
    m = rng.randint(1, 7)
    edges, model = random_edges(rng, m), random_model(rng, m)
    logs = {}
    for method in METHODS:
        with suppress(InputError):
            logs[method] = log_of(edges, m, method=method, **model)
    assert logs.keys() >= {*GENERAL, "exact", "estimate"}
    assert logs == dict.fromkeys(logs, close(oracle.log_probability(m, edges, **model)))


@settings(max_examples=150)
@given(rngs)
def test_the_general_methods_agree_past_the_reach_of_the_oracle(rng):
    m = rng.randint(8, 90)
    edges = random_edges(rng, m, rng.randint(2, max(4, min(m, 240 // m))))
    model = random_model(rng, m) if m < 14 else {"phi": rng.choice(PHIS)}
    logs = [log_of(edges, m, method=method, **model) for method in GENERAL]
    assert logs == [close(logs[0])] * len(GENERAL)


@given(rngs)
def test_mallows_gives_the_same_as_its_insertion_table(rng):
    m, phi = rng.randint(8, 30), rng.choice((0.01, 0.5, 1.0))
    edges = random_edges(rng, m, 5)
    table = [[math.exp(log) for log in row] for row in oracle.log_rows(m, phi)]
    assert log_of(edges, m, insertion=table) == close(log_of(edges, m, phi=phi))


@given(rngs)
def test_non_crossing_trees_are_recognised_whatever_their_directions(rng):
    m, phi = rng.randint(2, 18), rng.choice(PHIS)
    edges = non_crossing_tree(rng, m)
    expected = log_of(edges, m, phi=phi, method="sweep")
    assert log_of(edges, m, phi=phi, method="polytree") == close(expected)


@settings(max_examples=200)
@given(rngs)
def test_any_tree_that_the_recogniser_accepts_gets_the_right_answer(rng):
    m, phi = rng.randint(4, 7), rng.choice((0.5, 1.0))
    items = rng.sample(range(m), rng.randint(m - 1, m))
    edges = [rng.sample((items[i], rng.choice(items[:i])), 2) for i in range(1, len(items))]
    with suppress(InputError if phi < 1 else ()):
        log = log_of(edges, m, phi=phi, method="polytree")
        assert log == close(oracle.log_probability(m, edges, phi=phi))


def test_the_monotonic_polytree_that_refutes_the_paper_goes_to_a_general_method():
    edges = [(0, 2), (0, 3), (1, 3)]
    with pytest.raises(InputError, match="neither cross"):
        poset_probability(edges, 4, phi=0.5, method="polytree")
    assert log_of(edges, 4, phi=0.5) == close(oracle.log_probability(4, edges, phi=0.5))


def test_a_large_tree_stays_a_tree_when_a_layer_could_come_off():
    # Without item 100, which is above all, the arc from 0 to 101 passes over unrelated items.
    def branch(root, end):
        children = {root + 1: (root + end) // 2 + 1, (root + end) // 2 + 1: end}
        runs = [(child, stop) for child, stop in children.items() if child < stop]
        return [edge for child, stop in runs for edge in [(root, child), *branch(child, stop)]]

    edges = [(100, 0), (0, 101), (100, 1), *branch(1, 100), *branch(101, 200)]
    assert poset_probability(edges, 200, phi=0.9).method == "polytree"


@given(rngs)
def test_disjoint_series_parallel_posets_need_no_search(rng):
    m, phi = rng.randint(2, 14), rng.choice(PHIS)
    edges = series_parallel(rng, list(range(m)))
    expected = log_of(edges, m, phi=phi, method="sweep")
    assert log_of(edges, m, phi=phi, method="series-parallel") == close(expected)


@given(rngs)
def test_cover_width_follows_the_papers_definition(rng):
    m = rng.randint(2, 12)
    edges = random_edges(rng, m)
    assert poset_probability(edges, m, phi=0.5).cover_width == oracle.cover_width(m, edges)


@pytest.mark.parametrize("method", GENERAL)
@pytest.mark.parametrize("phi", [0.5, 0.3, 0.2, 0.1, 0.05, 1e-5])
def test_no_digits_are_lost_on_the_way_out_of_the_range_of_floats(method, phi):
    m = 40  # a reversed chain allows one ranking, with every pair inverted
    expected = sum(row[0] for row in oracle.log_rows(m, phi))
    chain = list(pairwise(range(m - 1, -1, -1)))
    assert log_of(chain, m, phi=phi, method=method) == close(expected)


@given(rngs)
def test_linear_extensions_are_counted_to_the_last_digit(rng):
    m = rng.randint(1, 30)
    edges = (
        random_edges(rng, m)
        if m < 13
        else [(i, i + s) for i in range(m) for s in (3, 5) if i + s < m]
    )
    order = rng.sample(range(m), m)
    answer = poset_probability([(order[a], order[b]) for a, b in edges], m, phi=1)
    assert answer.linear_extensions == str(oracle.linear_extensions(m, edges))


def test_a_count_may_pass_64_bits():
    subsets = [(s, s | 1 << bit) for s in range(32) for bit in range(5) if not s >> bit & 1]
    assert poset_probability(subsets, 32, phi=1).linear_extensions == "14807804035657359360"


def test_a_hundred_thousand_items():
    m = 100_000
    assert poset_probability(pairwise(range(m)), m, phi=1).linear_extensions == "1"
    far_apart = poset_probability([(m - 1, 0)], m, phi=0.5)
    assert far_apart.log_probability == close(math.log((m - 2) / 2) + (m - 1) * math.log(0.5))


def test_labels_text_and_numbers_say_the_same():
    expected = close(oracle.log_probability(3, [(2, 0)], phi=0.8))
    reference = ["tea", "coffee", "milk"]
    poset = Poset.from_relations([("milk", "tea")], reference)
    assert log_of("milk > tea", reference, phi=0.8) == expected
    assert log_of([("milk", "tea")], reference, phi=0.8) == expected
    assert log_of(poset, None, phi=0.8) == expected
    assert log_of("2 > 0", 3, phi=0.8) == expected


@pytest.mark.parametrize(
    ("edges", "reference", "options", "message"),
    [
        ([(0, 1), (1, 2), (2, 0)], 3, {"phi": 0.5}, "cycle: 0 > 1 > 2 > 0"),
        ([(1, 1)], 3, {"phi": 0.5}, "cycle: 1 > 1"),
        ([(0, 3)], 3, {"phi": 0.5}, "'3' is not in the reference"),
        ([(0, -1)], 3, {"phi": 0.5}, "'-1' is not in the reference"),
        ([(0, 1.5)], 3, {"phi": 0.5}, "'1.5' is not in the reference"),
        ([(0, 1, 2)], 3, {"phi": 0.5}, "pair of items"),
        ("a > z", ["a", "b"], {"phi": 0.5}, "'z' is not in the reference"),
        ("a > b", ["a", "b", "a"], {"phi": 0.5}, "'a' more than once"),
        ([], 0, {"phi": 0.5}, "no items"),
        ([], 100_001, {"phi": 0.5}, "100,000"),
        ([], 3, {}, "either phi or"),
        ([], 1, {"phi": 0.5, "insertion": [[1]]}, "either phi or"),
        ([], 3, {"phi": 0}, "phi must be above 0"),
        ([], 3, {"phi": 1.5}, "not 1.5"),
        ([], 3, {"phi": math.nan}, "not nan"),
        ([], 3, {"phi": [0.5, 0.5]}, "each of the 3 items"),
        ([], 2, {"insertion": [[1], [0.5, 0.6]]}, "Row 2 .* adds up to 1.1"),
        ([], 2, {"insertion": [[1], [1.5, -0.5]]}, "Row 2 .* not a chance"),
        ([], 2, {"insertion": [[1], [1]]}, "Row 2 .* needs 2"),
        ([], 2, {"phi": 0.5, "method": "magic"}, "no method 'magic'"),
        ([], 2, {"phi": 0.5, "time_limit": 0}, "time limit"),
        ([], 2, {"phi": 0.5, "seed": -1}, "seed"),
        ([(0, 2)], 3, {"phi": 0.5, "method": "series-parallel"}, "does not apply"),
        ([], 3, {"phi": [1, 0.5, 0.2], "method": "polytree"}, "needs a Mallows model"),
    ],
)
def test_bad_input_names_its_cause(edges, reference, options, message):
    with pytest.raises(InputError, match=message):
        poset_probability(edges, reference, **options)


@pytest.mark.parametrize(("name", "step"), [("structured", 1), ("paper", 31)])
def test_the_reference_answers(shared, name, step):
    lines = (shared / f"posets/{name}.jsonl").read_text().splitlines()
    for query in map(json.loads, lines[::step]):
        if not query.get("stderr"):
            log = log_of(query["edges"], query["m"], phi=query["phi"])
            assert log == close(query["log_probability"], 1e-9), query["id"]
