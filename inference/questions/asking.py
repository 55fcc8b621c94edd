"""The probability of a poset under a fitted model, overall and in each cluster."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from inference.arrays import Floats, Ints
from inference.clock import clock
from inference.errors import InputError
from inference.mallows.model import MallowsModel
from inference.phrases import abridged
from inference.plackett_luce.draws import Draws
from inference.plackett_luce.fits import interval_around
from inference.posets import Poset, format_log, poset_probability
from inference.posets.problem import PosetLike, number_covers
from inference.progress import Progress, portion, silent
from inference.questions.models import Fitted, WeightsModel, as_model, numbers_of, thinned
from inference.questions.race import Race, check_error
from inference.questions.tally import Tally, tally
from inference.rankings import Rankings
from inference.stepwise import generators
from inference.work import Work

_STEPS = 3e9
_FEWEST_DRAWS = 40


@dataclass(frozen=True)
class Chance:
    """The probability that one person's whole ranking keeps a poset."""

    log_probability: float | None
    """The natural log; None when the probability is 0."""
    stderr: float = 0.0
    """Of the log, from estimating a poset that is too wide; 0 when exact."""
    interval: tuple[float, float] | None = None
    """The 95% posterior interval of the probability, where the fit has draws."""
    share: float = 1.0
    """The estimated part of the population that it is about."""

    @property
    def probability(self) -> float:
        return 0.0 if self.log_probability is None else math.exp(self.log_probability)

    @property
    def exact(self) -> bool:
        return not self.stderr

    @property
    def text(self) -> str:
        ends = " (95% interval {:.3g} to {:.3g})".format(*self.interval) if self.interval else ""
        return "about " * (not self.exact) + format_log(self.log_probability, 4) + ends


class Answer(NamedTuple):
    overall: Chance
    clusters: list[Chance]
    """In the fit's order; empty for a model with one cluster."""
    data: Tally | None
    unranked: float
    """In an open mixture, the chance of a person who ranks neither item of some relation."""
    seconds: float

    def __repr__(self) -> str:
        lines = [f"<Answer: {self.overall.text}"]
        lines += abridged(
            [f"Cluster {k} ({each.share:.1%}): {each.text}" for k, each in enumerate(self.clusters)]
        )
        if self.data:
            text = "Of the {3}, {0:,} agree, {1:,} disagree and {2:,} are undecided"
            lines.append(text.format(*self.data))
        return "\n".join(lines) + ">"


def ask(
    fit: Fitted,
    poset: PosetLike,
    rankings: Rankings | None = None,
    *,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = silent,
) -> Answer:
    """Return how likely a person's ranking is to keep every relation of `poset`.

    `poset` is a `Poset`, lines of `a > b > c`, or pairs `(a, b)`. With `rankings`, also count the
    lists that agree, disagree and leave it undecided.
    """
    started, model = clock(), as_model(fit)
    (rng,) = generators(seed, "ask", 1)
    labels, covers = related_items(poset)
    numbers = numbers_of(labels, model.items)
    if rankings and set(model.items).isdisjoint(rankings.items):
        raise InputError("These rankings have none of the model's items. Are they another file's?")
    with Work(threads, progress) as work:
        work.enter(0, "Adding up the rankings that keep the poset")
        if isinstance(model, MallowsModel):
            step = portion(progress, 0, 0.9)
            clusters = mallows_chances(model, numbers[covers], seed, threads, step)
            overall, unranked = _mixed(clusters), 0.0
        else:
            overall, clusters = _Weigher(numbers, covers, work, rng).chances(model)
            unranked = _unranked(model.predictive, numbers[covers])
        work.enter(0.9, "Counting the lists")
        meant = tuple(model.items[number] for number in numbers)
        data = tally(rankings, meant, covers, work) if rankings else None
    return Answer(overall, clusters * (len(clusters) > 1), data, unranked, clock() - started)


def related_items(poset: PosetLike) -> tuple[tuple[str, ...], Ints]:
    """Return a poset's items, and its covers as places among them."""
    given = poset if isinstance(poset, Poset | str) else list(poset)
    items, covers = number_covers(given, None) if given else ((), np.zeros((0, 2), np.int64))
    if not len(covers):
        raise InputError("The poset has no relations. Give at least one, as in: a > b")
    return tuple(map(str, items)), covers


def mallows_chances(
    model: MallowsModel, edges: Ints, seed: int, threads: int | None, progress: Progress
) -> list[Chance]:
    """Return each cluster's chance of relations between item numbers."""
    chances, count = [], len(model.shares)
    for cluster, order in enumerate(model.orders):
        answer = poset_probability(
            np.argsort(order)[edges].tolist(),
            len(order),
            phi=float(model.phis[cluster]),
            seed=seed + cluster,
            threads=threads,
            progress=portion(progress, cluster / count, (cluster + 1) / count),
        )
        share = float(model.shares[cluster])
        chances.append(Chance(answer.log_probability, answer.stderr, share=share))
    return chances


def _unranked(draws: Draws, edges: Ints) -> float:
    never, neither = (draws.weights == 0).T, np.zeros(len(draws.shares), np.bool_)
    for above, below in edges.tolist() if never.any() else ():
        neither |= never[above] & never[below]
    return float(draws.shares[neither].sum() / len(draws))


def _mixed(clusters: list[Chance]) -> Chance:
    logs = [-math.inf if c.log_probability is None else c.log_probability for c in clusters]
    errors, shares = np.array([(each.stderr, each.share) for each in clusters]).T
    return _average(np.array(logs), errors, shares)


def _average(logs: Floats, errors: Floats, shares: Floats) -> Chance:
    largest = logs[shares > 0].max()
    if largest == -math.inf:
        return Chance(None)
    parts = shares * np.exp(np.minimum(logs - largest, 0))
    log = min(largest + math.log(parts.sum() / shares.sum()), 0.0)
    return Chance(float(log), float(np.linalg.norm(parts * errors) / parts.sum()))


def _with_interval(chance: Chance, draws: Floats) -> Chance:
    lower, upper = interval_around(np.array(chance.probability), draws)
    return replace(chance, interval=(float(lower), min(float(upper), 1.0)))


class _Weigher:
    """Puts one poset to the draws of a Plackett-Luce model."""

    def __init__(self, numbers: Ints, covers: Ints, work: Work, rng: Generator) -> None:
        self._numbers, self._rng = numbers, rng
        self._race = Race(len(numbers), covers, work)

    def _under(self, draws: Draws) -> tuple[Draws, Floats, Floats]:
        """Return as many draws as there is time for, and the logs and errors of their clusters."""
        each = self._race.steps * len(draws.shares) / len(draws)
        draws = thinned(draws, max(int(_STEPS / each), _FEWEST_DRAWS))
        return draws, *self._race.logs(draws.weights[:, self._numbers], self._rng)

    def chances(self, model: WeightsModel) -> tuple[Chance, list[Chance]]:
        draws, logs, errors = self._under(model.predictive)
        overall = _average(logs, errors, draws.shares)
        check_error(overall.stderr)
        if model.posterior:
            if model.posterior is not model.predictive:
                draws, logs, _ = self._under(model.posterior)
            totals = np.add.reduceat(draws.shares * np.exp(logs), draws.starts[:-1])
            overall = _with_interval(overall, totals)
        if not model.clusters or len(model.clusters.shares) == 1:
            return overall, []
        return overall, self._clusters(model.clusters, model)

    def _clusters(self, reported: Draws, model: WeightsModel) -> list[Chance]:
        """Answer for each cluster as for everyone: by the posterior mean, or at the best fit."""
        count, draws = len(reported.shares), model.cluster_draws
        source = draws if draws and model.posterior is model.predictive else reported
        logs, errors = (each.reshape(-1, count).T for each in self._under(source)[1:])
        chances = [
            replace(_average(own, error, np.ones(len(own))), share=float(share))
            for own, error, share in zip(logs, errors, reported.shares, strict=True)
        ]
        if draws and source is not draws:
            logs = self._under(draws)[1].reshape(-1, count).T
        return list(map(_with_interval, chances, np.exp(logs), strict=True)) if draws else chances
