"""Threads, limits, progress and the forecast."""

import random
import tracemalloc
from itertools import count, pairwise

import pytest
from hypothesis import given, settings

from inference.errors import TooBigError
from inference.posets import (
    TimeLimitError,
    budget,
    poset_forecast,
    poset_probability,
    poset_profile,
    random_queries,
)
from tests.inference.posets.cases import close, non_crossing_tree, random_edges, rngs

WIDE = [(0, 29), (34, 5), (10, 39), (44, 15), (20, 49)]
HOPELESS = [(item, 199 - 7 * item % 100) for item in range(100)] + [(0, 150)]


@settings(max_examples=15)
@given(rngs)
def test_work_split_over_threads_gives_the_same_digits(rng):
    m, phi = rng.randint(24, 44), rng.choice((1e-9, 0.5, 0.9))
    edges = random_edges(rng, m, 7)
    expected = close(poset_probability(edges, m, phi=phi).log_probability)
    with pytest.MonkeyPatch.context() as small:
        small.setattr("inference.posets.exact.rimdp._TASK_CELLS", 500)
        small.setattr("inference.posets.exact.sweep._TILE_CELLS", 513)
        small.setattr("inference.posets.exact.sweep.TASK_SECONDS", 1e-6)
        for method in ("rimdp", "sweep"):
            one, three = (
                poset_probability(edges, m, phi=phi, method=method, threads=n) for n in (1, 3)
            )
            assert one.log_probability == three.log_probability == expected


def test_a_large_polytree_is_split_over_threads_without_changing_a_digit():
    edges = non_crossing_tree(random.Random(2), 2500)
    one, two = (poset_probability(edges, 2500, phi=0.99, threads=n) for n in (1, 2))
    mirrored = poset_probability([(2499 - b, 2499 - a) for a, b in edges], 2500, phi=0.99)
    assert one.log_probability == two.log_probability == close(mirrored.log_probability)


@pytest.mark.parametrize("method", ["rimdp", "sweep", "exact"])
def test_a_forced_method_that_cannot_fit_says_which_limit_is_in_the_way(method):
    with pytest.raises(TimeLimitError, match="time limit of 1 s"):
        poset_probability(HOPELESS, 200, phi=0.5, method=method, time_limit=1)
    with pytest.raises(TooBigError, match="2 MB of memory"):
        poset_probability(WIDE, 50, phi=0.5, method=method, memory_limit=2_000_000)


def test_what_does_not_fit_in_memory_is_estimated():
    exact = poset_probability(WIDE, 50, phi=0.9)
    rough = poset_probability(WIDE, 50, phi=0.9, memory_limit=4_000_000)
    assert (exact.exact, rough.exact) == (True, False)
    assert abs(rough.log_probability - exact.log_probability) < 4 * rough.stderr


def test_an_exact_run_that_falls_behind_gives_way_to_an_estimate(monkeypatch):
    def overrun(meter, work):
        raise TimeLimitError

    monkeypatch.setattr(budget.Meter, "advance", overrun)
    assert poset_probability(WIDE, 50, phi=0.5).method == "estimate"


def test_the_meter_stops_a_run_whose_pace_would_miss_the_deadline(monkeypatch):
    ticks = count()
    monkeypatch.setattr(budget, "clock", lambda: next(ticks))
    meter = budget.Meter(budget.Budget(None, 1000, None, lambda *_: None), 1000, "Slow")
    with pytest.raises(TimeLimitError):
        list(map(meter.advance, [1] * 1000))
    assert next(ticks) < 200


@pytest.mark.parametrize("method", ["rimdp", "sweep", "estimate"])
def test_progress_can_cancel(method, monkeypatch):
    stages = []

    def cancel(done, stage):
        stages.append(stage)
        if 0 < done <= 1:
            raise InterruptedError

    monkeypatch.setattr(budget, "_REPORT_EVERY", 0)
    with pytest.raises(InterruptedError):
        poset_probability(WIDE, 50, phi=0.5, method=method, progress=cancel)
    assert all(stages)


@pytest.mark.parametrize("method", ["rimdp", "sweep"])
def test_the_forecast_knows_the_method_and_the_memory(method):
    forecast = poset_forecast(WIDE, 50, phi=0.5, method=method)
    poset_probability(WIDE, 50, phi=0.5, method=method)  # so that compiling is not measured
    tracemalloc.start()
    answer = poset_probability(WIDE, 50, phi=0.5, method=method)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (forecast.method, forecast.cover_width) == (answer.method, answer.cover_width)
    assert forecast.memory / 1.5 < peak < forecast.memory * 1.1


def test_the_forecast_foresees_an_estimate():
    assert not poset_forecast(HOPELESS, 200, phi=0.5).exact
    assert all(poset_forecast(q["edges"], 30, phi=0.5).exact for q in list(random_queries(5))[:5])


@pytest.mark.parametrize(
    ("edges", "expected"),
    [
        ([], "series-parallel"),
        (list(pairwise([3, 0, 2])), "series-parallel"),
        ([(0, 2), (0, 3), (1, 3)], "polytree"),
        ([(0, 2), (0, 3), (1, 3), (1, 4), (5, 4), (5, 2)], "general"),
    ],
)
def test_the_class_of_a_poset_ignores_the_reference(edges, expected):
    assert poset_profile(edges, 6).poset_class == expected
