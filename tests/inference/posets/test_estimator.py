import math
import random

import numpy as np
import pytest

from inference.posets import TimeLimitError, format_log, poset_probability
from inference.posets.estimate import estimator, sparse_sweep
from inference.posets.estimate.sparse_sweep import SparseSweep
from inference.posets.models import make_model
from inference.posets.reductions import Knot
from tests.inference.posets import oracle
from tests.inference.posets.cases import random_edges

EDGES = [(17, 2), (9, 2), (9, 14), (5, 0), (20, 11), (11, 7), (3, 19), (21, 6), (8, 15)]


@pytest.fixture(autouse=True)
def narrow(monkeypatch):
    monkeypatch.setattr(estimator, "_WIDEST", 200)
    monkeypatch.setattr(estimator, "GOAL", 0.02)


def outcome(job):
    try:
        while True:
            next(job)
    except StopIteration as stop:
        return stop.value


@pytest.mark.parametrize(
    ("upward", "phi", "width"),
    [(False, 0.7, 2), (True, 0.7, 2), (True, [1, 0.9, 0.3, 0.8, 0.5, 1, 0.7], 4)],
)
def test_even_an_untrained_narrow_sweep_is_unbiased(upward, phi, width):
    edges, rng = [(6, 0), (2, 5)], np.random.default_rng(1)
    sweep = SparseSweep(Knot(7, np.array(edges)), make_model(7, phi, None), upward)
    logs = np.array([outcome(sweep.run(width, rng)).log for _ in range(4000)])
    ratios = np.exp(logs - oracle.log_probability(7, edges, phi=phi))
    assert abs(ratios.mean() - 1) < 3.5 * ratios.std() / math.sqrt(len(ratios)) < 0.1


def test_intervals_hold_the_exact_answer_about_as_often_as_they_claim():
    rng, errors = random.Random(5), []
    while len(errors) < 40:
        edges, phi = random_edges(rng, 26, 10), rng.choice((0.2, 0.7, 0.95, 1))
        rough = poset_probability(edges, 26, phi=phi, method="estimate", threads=1)
        exact = poset_probability(edges, 26, phi=phi)
        error = abs(rough.log_probability - exact.log_probability)
        if rough.stderr > estimator.LEAST_ERROR:
            errors.append(error / rough.stderr)
        else:
            assert error < 3 * estimator.LEAST_ERROR
    assert sum(error < 1.96 for error in errors) >= 35
    assert 0.3 < np.median(errors) < 1.1


@pytest.mark.parametrize("size", [22, 90])
def test_any_insertion_model_can_be_estimated_past_64_items(size):
    rng = np.random.default_rng(size)
    edges = [(size - 1, 2), (9, 2), (9, 14), (20, size - 3)]
    for model in (
        {"phi": rng.uniform(0.3, 0.8, size)},
        {
            "insertion": [
                row / row.sum()
                for row in (
                    rng.uniform(0.5, 1, n + 1) * 0.7 ** np.arange(n, -1, -1) for n in range(size)
                )
            ]
        },
    ):
        rough = poset_probability(edges, size, method="estimate", **model)
        exact = poset_probability(edges, size, method="rimdp", **model)
        assert abs(rough.log_probability - exact.log_probability) < 4 * rough.stderr < 0.2


def test_the_seed_and_not_the_threads_decides_the_digits():
    one, two, other = (
        poset_probability(EDGES, 22, phi=0.8, method="estimate", threads=threads, seed=seed)
        for threads, seed in ((1, 1), (2, 1), (1, 2))
    )
    assert (one.log_probability, one.stderr) == (two.log_probability, two.stderr)
    assert one.log_probability != other.log_probability


def mislead(monkeypatch, shortfall):
    """Make each guide's runs agree with each other, and miss `shortfall(n, upward)` of the log."""
    run, guides = SparseSweep.run, {}

    def short_run(sweep, *arguments):
        missing = shortfall(guides.setdefault(sweep, len(guides)), sweep.upward)
        found = yield from run(sweep, *arguments)
        return found._replace(log=found.log - missing)

    monkeypatch.setattr(SparseSweep, "run", short_run)


def test_a_guide_that_silently_misses_the_mass_is_overruled(monkeypatch):
    mislead(monkeypatch, lambda guide, _: 35 if guide in (0, 2) else 0)
    rough = poset_probability(EDGES, 22, phi=0.8, method="estimate", threads=1)
    exact = poset_probability(EDGES, 22, phi=0.8)
    assert abs(rough.log_probability - exact.log_probability) < 4 * rough.stderr


def test_a_steady_guide_that_misses_a_little_is_not_believed_over_a_rough_one():
    steady = estimator.Guide(None, 1, [-0.021, -0.019] * 8)
    rough = estimator.Guide(None, 1, [-0.04, 0.04] * 8)
    pair = estimator._Pair(steady, rough)
    assert pair.log - 1.96 * pair.stderr < steady.log < 0 < pair.log + 1.96 * pair.stderr


def test_no_number_is_given_when_only_guides_from_one_end_agree(monkeypatch):
    mislead(monkeypatch, lambda _, upward: 5 if upward else 0.5)
    with pytest.raises(TimeLimitError, match="no estimate could be confirmed"):
        poset_probability(EDGES, 22, phi=0.8, method="estimate", time_limit=1)


def test_both_forms_of_the_regression_give_the_same_guide():
    rng = np.random.default_rng(0)
    left, gains = rng.integers(-(2**63), 2**63, (30, 2)) | 5, rng.normal(size=30)
    by_items, by_states = np.tile(rng.normal(size=128), (2, 1))
    sparse_sweep._fit_by_items(left, gains - gains.mean(), by_items)
    sparse_sweep._fit_by_states(left, gains - gains.mean(), by_states)
    assert by_states == pytest.approx(by_items, rel=1e-8)


def test_an_estimated_count_comes_with_its_interval():
    fence = [(item, item + 1)[:: (-1) ** item] for item in range(17)]
    answer = poset_probability(fence, 18, phi=1, method="estimate")
    low, high = map(float, answer.linear_extensions_interval)
    assert low - (high - low) / 2 < oracle.linear_extensions(18, fence) < high + (high - low) / 2
    assert repr(answer).count("estimate; 95% interval") == 2


@pytest.mark.parametrize(
    ("log10", "text"), [(-1, "0.1"), (-1000.5, "3.16228e-1001"), (-1000 - 1e-9, "1.00000e-1000")]
)
def test_numbers_outside_the_range_of_floats_are_written_out(log10, text):
    assert format_log(log10 * math.log(10)) == text
