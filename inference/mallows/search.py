"""Where the climbs start, how many there are, and what can be claimed of the best."""

import math
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.random import Generator

from inference.arrays import Floats, Ints
from inference.mallows.ascent import Effort, Summit, climb
from inference.mallows.kemeny import consensus
from inference.mallows.likelihood import Likelihood
from inference.mallows.moves import LEAST_GAIN, places_of, settle
from inference.mallows.people import some_of
from inference.resources import Pool
from inference.stepwise import Job, take_turns
from inference.work import Work

Reach = Literal["proven", "moves", "swaps", "pairs"]
"""The reference is the best of all; no move of one item improves it; no swap of two neighbours
does; or it is the best for the pairs within the posets, which were too costly to search with."""

SOLVER_ROUNDS = 5
PATIENCE = 150.0
"""Unless it is to be thorough, a search that would take the solvers more seconds uses pairs."""

_MOST_STARTS = 48
_NANOSECONDS_FOR_STARTS = 4e7
_NANOSECONDS_FOR_FEWEST = 4e9
_FIRST_THETA = math.log(0.6)
_MOST_SOLVER_ROUNDS = 60
_SHORT_ROUND = (1e6, 5e7)
"""The nanoseconds of a round for which whole climbs share the threads. A shorter round is mostly
Python, and a longer one is shared out itself."""
_SAMPLED_FOR_A_CLUSTER = 2000
_LEAST_SAVING = 4
_FINALISTS = 2
_NEAR_MISS = 0.2


class Found(NamedTuple):
    summit: Summit
    reach: Reach
    starts: int
    agreeing: int
    """How many starts ended at the best result."""


def count_starts(cost: float, clusters: int, closed: bool) -> int:
    """Small problems get many starts, for they cost nothing. Mixtures need more."""
    fewest = min(8 if closed else 3, 2 + int(_NANOSECONDS_FOR_FEWEST / cost)) * min(clusters, 2)
    return min(max(int(_NANOSECONDS_FOR_STARTS * clusters / cost), fewest), _MOST_STARTS)


def search(
    likelihood: Likelihood, clusters: int, starts: int | None, thorough: bool, rng: Generator
) -> Found:
    rough = likelihood.as_pairs()
    wins = rough.wins(likelihood.people.counts.astype(np.float64))
    ratings = _ratings(wins, rough)
    if clusters == 1 and likelihood.only_layers and (found := _proven(likelihood, wins, ratings)):
        return found
    quick = likelihood.as_pairs(keep_lattices=True)
    count = starts or count_starts(quick.cost(clusters), clusters, quick.closed)
    orders = [_start(rough, ratings, clusters, number, rng) for number in range(count)]
    points = [_Point(each, [_FIRST_THETA] * clusters) for each in orders]
    if not quick.closed:  # the stand-in takes half of them most of the way, at little cost
        more = range(count, count_starts(rough.cost(clusters), clusters, True))
        extra = [_start(rough, ratings, clusters, number, rng) for number in more]
        scouts = points + [_Point(each, [_FIRST_THETA] * clusters) for each in extra]
        leaders = _distinct(_climbs(rough, scouts, 0.02, 0.1))[: (count + 1) // 2]
        points = [*map(_point_of, leaders), *points][:count]
    if clusters > 1 and likelihood.only_layers:
        streams = zip(points, rng.spawn(count), strict=True)
        points = [point._replace(sampling=stream) for point, stream in streams]
    summits = _climbs(quick, points, 0.1, 0.3 if likelihood.solvers else 0.85)
    best = _finish(quick, summits)
    if clusters == 1 and not quick.only_layers:
        best = _nudged(quick, best, count // 2)
    agreeing = sum(_alike(summit, best) for summit in summits)
    found = Found(best, "moves", count, max(agreeing, 1))
    return _with_solvers(likelihood, found, thorough) if likelihood.solvers else found


class _Point(NamedTuple):
    orders: list[Ints]
    thetas: list[float]
    shares: Floats | None = None
    sampling: Generator | None = None
    """Draws a sample to climb first. Starts that shared one would agree too readily."""


def _point_of(summit: Summit) -> _Point:
    orders, thetas, _ = zip(*summit.components, strict=True)
    return _Point(list(orders), list(thetas), summit.shares)


def _climbing(likelihood: Likelihood, point: _Point, effort: Effort) -> Job[Summit]:
    components = list(map(likelihood.component, point.orders, point.thetas, strict=True))
    equal = np.full(len(components), 1 / len(components))
    return climb(likelihood, components, equal if point.shares is None else point.shares, effort)


def _climb_from(likelihood: Likelihood, point: _Point, effort: Effort) -> Summit:
    return take_turns([_climbing(likelihood, point, effort)], Pool(1), likelihood.work.tick)[0]


def _most_of_the_way(likelihood: Likelihood, point: _Point) -> Job[Summit]:
    tolerance = 1e-3 + 1e-5 * likelihood.people.counts.sum() * (len(point.orders) > 1)
    return _climbing(likelihood, point, Effort(60, tolerance))


def _sample(likelihood: Likelihood, point: _Point) -> Likelihood | None:
    """Return enough people to show the clusters, if they are far fewer than all."""
    if point.sampling is None:
        return None
    lists = _SAMPLED_FOR_A_CLUSTER * len(point.orders)
    few = some_of(likelihood.people, lists, point.sampling)
    worthwhile = _LEAST_SAVING * len(few.counts) < len(likelihood.people.counts)
    return Likelihood.of(few, likelihood.work) if worthwhile and len(few.layered) else None


def _climbs(
    likelihood: Likelihood, points: list[_Point], first: float, last: float
) -> list[Summit]:
    """Climb most of the way from each point, and return the summits from the highest."""
    work, pool, clusters = likelihood.work, Pool(1), len(points[0].orders)
    if likelihood.closed and _SHORT_ROUND[0] < likelihood.cost(clusters) < _SHORT_ROUND[1]:
        likelihood, pool = replace(likelihood, work=Work(memory_limit=work.memory_limit)), work.pool

    def job(point: _Point) -> Job[Summit]:
        if sample := _sample(likelihood, point):
            point = _point_of((yield from _most_of_the_way(sample, point)))
        summit = yield from _most_of_the_way(likelihood, point)
        light = [each._replace(measure=np.zeros(0)) for each in summit.components]
        return summit._replace(components=light)

    def report(done: float) -> None:
        work.enter(first + (last - first) * done, f"Searching from {len(points)} starts")

    summits = take_turns(list(map(job, points)), pool, report)
    return sorted(summits, key=lambda summit: -summit.log_likelihood)


def _finish(likelihood: Likelihood, summits: list[Summit]) -> Summit:
    several = len(summits[0].components) > 1
    effort = Effort(2000, 1e-8 + several * (1e-6 + 1e-9 * likelihood.people.counts.sum()), True)
    near = [each for each in summits if several or _alike(each, summits[0], 0.01)]
    finalists = map(_point_of, _distinct(near)[:_FINALISTS])
    ends = [_climb_from(likelihood, point, effort) for point in finalists]
    return max(ends, key=lambda summit: summit.log_likelihood)


def _nudged(likelihood: Likelihood, best: Summit, tries: int) -> Summit:
    """Climb on from the moves that lose very little, for they may gain once phi follows them."""
    order, theta, _ = component = best.components[0]
    gains = likelihood.gains(component, np.ones(len(likelihood.people.counts)))
    gains[np.eye(len(order), dtype=np.bool_) | np.eye(len(order), k=-1, dtype=np.bool_)] = -np.inf
    moves = np.argwhere((gains > -_NEAR_MISS) & (np.abs(gains) > LEAST_GAIN))
    for source, target in moves[np.argsort(-gains[tuple(moves.T)], kind="stable")[:tries]]:
        moved = np.insert(np.delete(order, source), target, order[source])
        summit = _climb_from(likelihood, _Point([moved], [theta]), Effort(200, 1e-8))
        if summit.log_likelihood > best.log_likelihood + 1e-6:
            return _nudged(likelihood, summit, tries // 2)
    return best


def _references(summit: Summit) -> tuple[bytes, ...]:
    return tuple(sorted(each.order.tobytes() for each in summit.components))


def _alike(summit: Summit, best: Summit, slack: float = 0.01) -> bool:
    same = _references(summit) == _references(best)
    return same or summit.log_likelihood > best.log_likelihood - slack


def _distinct(summits: list[Summit]) -> list[Summit]:
    firsts: dict[tuple[bytes, ...], Summit] = {}
    for summit in summits:
        firsts.setdefault(_references(summit), summit)
    return list(firsts.values())


def _proven(likelihood: Likelihood, wins: Floats, ratings: Floats) -> Found | None:
    likelihood.work.enter(0.05, "Finding the consensus")
    terrain = likelihood.terrain(-1.0, likelihood.people.counts.astype(np.float64))
    order = settle(terrain, np.argsort(-ratings, kind="stable"), likelihood.work)
    order, proven = consensus(wins, order, likelihood.work)
    if not proven:
        return None
    summit = _climb_from(likelihood, _Point([order], [_FIRST_THETA]), Effort(200, 1e-9))
    return Found(summit, "proven", 1, 1)


def _with_solvers(likelihood: Likelihood, found: Found, thorough: bool) -> Found:
    assert likelihood.solvers
    order, theta, _ = found.summit.components[0]
    a_round = likelihood.solvers.forecast(places_of(order), theta)[1] * len(found.summit.shares)
    if SOLVER_ROUNDS * a_round > PATIENCE and not thorough:
        return found._replace(reach="pairs")
    likelihood.work.enter(0.4, "Trying swaps with the poset solvers")
    rounds = _MOST_SOLVER_ROUNDS if thorough else min(2 * PATIENCE / a_round, _MOST_SOLVER_ROUNDS)
    effort = Effort(int(rounds), 1e-4 if len(found.summit.shares) == 1 else 1e-2)
    summit = _climb_from(likelihood, _point_of(found.summit), effort)
    return found._replace(summit=summit, reach="swaps")


def _ratings(wins: Floats, likelihood: Likelihood) -> Floats:
    """Rate the items by least squares, so that a win over a strong rival counts for more."""
    games, margins = wins + wins.T, wins.sum(axis=1) - wins.sum(axis=0)
    ratings, played = np.zeros(len(wins)), games.sum(axis=1) + 1
    for _ in range(1 if likelihood.only_layers else 60):
        ratings += 0.8 * ((margins + np.einsum("ij,j->i", games, ratings)) / played - ratings)
        likelihood.work.tick()
    return ratings / (ratings.std() or 1)


def _start(
    rough: Likelihood, ratings: Floats, clusters: int, number: int, rng: Generator
) -> list[Ints]:
    """One reference starts at the ratings, blurred. Each of several starts at one person's view."""
    if clusters == 1:
        noise = rng.normal(size=len(ratings)) * (0.2, 0.5, 1, 3)[number % 4] * (number > 0)
        return [np.argsort(-ratings - noise, kind="stable")]
    counts, orders = rough.people.counts, []
    chances, nearest = counts.astype(np.float64), np.full(len(counts), -np.inf)
    for _ in range(clusters):
        person = np.zeros(len(counts))
        person[rng.choice(len(counts), p=chances / chances.sum())] = 1
        wins = rough.wins(person)
        own = wins.sum(axis=1) - wins.sum(axis=0)
        view = own / (own.std() or 1) + 0.1 * ratings + 0.2 * rng.normal(size=len(own))
        orders.append(np.argsort(-view, kind="stable"))
        # The next is drawn from those whom the clusters so far suit worst.
        nearest = np.maximum(nearest, rough.component(orders[-1], _FIRST_THETA).measure[1] * -1)
        chances = counts * (nearest.max() - nearest + 1e-3)
    return orders
