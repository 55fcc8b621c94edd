"""Comparing models by the probability that they give to the same held-out people."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from inference.arrays import Floats, Ints
from inference.clock import clock
from inference.errors import InputError, TooBigError
from inference.mallows import MallowsModel, fit_mallows
from inference.mallows.model import Scores
from inference.mallows.people import has_judges, head_counts, people_of, rows_of
from inference.plackett_luce import (
    Draws,
    fit_groups,
    fit_mixture,
    fit_nonparametric,
    fit_plackett_luce,
    split_rankings,
)
from inference.plackett_luce.fits import Fit
from inference.plackett_luce.holdout import FEWEST_TO_SPLIT, ONE_IN, compare
from inference.progress import Progress, portion, silent
from inference.questions.models import thinned
from inference.questions.race import Race, check_error
from inference.rankings import Rankings, check_is_rankings, meaning
from inference.selecting import only_listed
from inference.stepwise import generators
from inference.work import Work

FITTERS: dict[str, Callable[..., Fit | MallowsModel]] = {
    "plackett-luce": fit_plackett_luce,
    "nonparametric": fit_nonparametric,
    "groups": fit_groups,
    "mixture": partial(fit_mixture, hold_out=False),
    "mallows": fit_mallows,
}
MOST_MODELS = 30
_COUNTED = ("groups", "mallows")
_DRAWS_FOR_JUDGES = 40


class Candidate(NamedTuple):
    model: str
    clusters: int | None = None

    def __str__(self) -> str:
        return f"{self.model} {self.clusters}" if self.clusters else self.model


class Standing(NamedTuple):
    model: str
    score: float
    """The mean log probability of a held-out person's preferences."""
    difference: float
    """From the best model's score, so 0 or less."""
    stderr: float
    """Of that difference, from the same people under both models."""
    clusters: int
    exact: bool
    """False if any person's probability was estimated."""
    seconds: float

    @property
    def clearly_worse(self) -> bool:
        """Whether it is more than two standard errors behind the best."""
        return -self.difference > 2 * self.stderr + 1e-9


class Comparison(NamedTuple):
    standings: list[Standing]
    """From the best."""
    left_out: dict[str, str]
    """The models that could not be compared fairly, each with the reason."""
    fitted: int
    held_out: int
    unit: str
    """What those two count: "lists" or "judges"."""
    seconds: float

    def __repr__(self) -> str:
        best, *others = self.standings
        lines = [f"<Comparison on {self.held_out:,} held-out {self.unit}"]
        lines.append(f"{best.model:14}{best.score:10.4f}  best")
        for each in others:
            verdict = "clearly worse" if each.clearly_worse else "about as good"
            gap = f"{each.difference:.4f}, standard error {each.stderr:.4f}"
            lines.append(f"{each.model:14}{each.score:10.4f}  {verdict} ({gap})")
        lines += [f"{name} is left out. {reason}" for name, reason in self.left_out.items()]
        return "\n".join(lines) + ">"


def compare_models(
    rankings: Rankings,
    *,
    models: Sequence[str] = (),
    seed: int = 0,
    threads: int | None = None,
    memory_limit: int | None = None,
    progress: Progress = silent,
) -> Comparison:
    """Fit each model to four fifths of the people, and score all on the other fifth.

    Models are named as in `rankweb fit`; "groups 3" and "mallows 3" give a number of clusters. By
    default those that suit the data are taken. With judges, whole judges are held out, and every
    model is scored on the poset of each.
    """
    check_is_rankings(rankings)
    started, candidates = clock(), candidates_for(rankings, models)
    train, test = split_people(rankings, seed)
    counts, scored, left_out, too_big = head_counts(test), {}, dict[str, str](), set[str]()
    settings = {"seed": seed, "threads": threads, "memory_limit": memory_limit}
    for number, candidate in enumerate(candidates):
        step = portion(progress, number / len(candidates), (number + 1) / len(candidates))
        if candidate.model in too_big:
            left_out[str(candidate)] = left_out[candidate.model]
            continue
        try:
            _check_fair(candidate.model, train, test)
            named = _named(step, str(candidate))
            scored[str(candidate)] = _trial(candidate, train, test, settings, named)
        except InputError as error:
            left_out[str(candidate)] = str(error)
            if isinstance(error, TooBigError):  # then so is the same model with clusters
                too_big.add(str(candidate))
    if len(scored) < 2:
        reasons = " ".join(f"{name}: {reason}" for name, reason in left_out.items())
        raise InputError(f"Fewer than two of these models can be compared here. {reasons}")
    return Comparison(
        _standings(scored, counts),
        left_out,
        int(head_counts(train).sum()),
        int(counts.sum()),
        "judges" if has_judges(rankings) else "lists",
        clock() - started,
    )


def parse_models(models: Sequence[str]) -> list[Candidate]:
    """Read names such as "mallows 3", dropping repeats."""
    if isinstance(models, str):
        raise InputError("Give the models as a list of names.")
    found: dict[Candidate, None] = {}
    for text in (part for line in models for part in line.split(",") if part.strip()):
        match = re.fullmatch(r"([a-z-]+?)(?:[ :]*([1-9]\d{0,3}))?", text.strip().lower())
        if not match or match[1] not in FITTERS or (match[2] and match[1] not in _COUNTED):
            raise InputError(
                f'There is no model "{text.strip():.60}". Choose from {", ".join(FITTERS)}; '
                'for a number of clusters, write "groups 3" or "mallows 3".'
            )
        single = not match[2] or (match[1], match[2]) == ("mallows", "1")
        found[Candidate(match[1], None if single else int(match[2]))] = None
    if found and not 2 <= len(found) <= MOST_MODELS:
        raise InputError(f"Name from 2 to {MOST_MODELS} different models, not {len(found)}.")
    return list(found)


def candidates_for(rankings: Rankings, models: Sequence[str]) -> list[Candidate]:
    """Return the named models, or else those that suit the data."""
    lists, names = meaning(rankings), ["plackett-luce", "mallows"]
    if has_judges(rankings):
        names += ["mallows 2"]
    elif lists != "subset" or rankings.lengths.max(initial=0) > 2:
        names += ["nonparametric"] * (lists == "open") + ["groups", "mixture", "mallows 3"]
    return parse_models(models) or parse_models(names)


def split_people(rankings: Rankings, seed: int) -> tuple[Rankings, Rankings]:
    people = int(head_counts(rankings).sum())
    if people < FEWEST_TO_SPLIT:
        raise InputError(f"Comparing models takes at least {FEWEST_TO_SPLIT} people, not {people}.")
    if rankings.judges is None or not has_judges(rankings):
        return split_rankings(rankings, seed=seed)
    (rng,) = generators(seed, "split", 1)
    held = np.isin(rankings.judges, rng.permutation(np.unique(rankings.judges))[: people // ONE_IN])
    return rows_of(rankings, ~held), rows_of(rankings, held)


def _check_fair(model: str, train: Rankings, test: Rankings) -> None:
    if has_judges(train) and model in ("groups", "mixture"):
        raise InputError(
            "It takes each comparison for a different person's, so its clusters are not of judges."
        )
    is_open, new = meaning(train) == "open", len(np.setdiff1d(test.picks, train.picks))
    items = f"{new:,} item{'s' * (new > 1)} that no fitted list does"
    if new and is_open and model not in ("nonparametric", "mixture"):
        raise InputError(f"Held-out lists name {items}, and it gives a new item no chance.")
    if new and meaning(train) == "top" and model == "nonparametric":
        raise InputError(
            f"Held-out lists name {items}. It would predict only that each is some new item, "
            "where the other models must say which."
        )


def _named(progress: Progress, name: str) -> Progress:
    return lambda done, stage: progress(done, f"{name}: {stage}")


class _Trial(NamedTuple):
    scores: Scores
    clusters: int
    seconds: float


def _trial(
    candidate: Candidate,
    train: Rankings,
    test: Rankings,
    settings: dict[str, Any],
    progress: Progress,
) -> _Trial:
    started, scoring = clock(), portion(progress, 0.9, 1)
    options = {"clusters": candidate.clusters} if candidate.clusters else {}
    fit = FITTERS[candidate.model](train, **options, **settings, progress=portion(progress, 0, 0.9))
    seed, threads = settings["seed"], settings["threads"]
    test = only_listed(test) if meaning(test) == "open" else test
    if isinstance(fit, MallowsModel):
        scores = fit.scores(test, threads=threads, progress=scoring)
    elif has_judges(test):
        with Work(threads, scoring) as work:
            scores = score_judges(fit.predictive, test, seed, work)
    else:
        logs = fit.score(test, progress=scoring)
        scores = Scores(logs, np.zeros(len(logs)))
    if not np.isfinite(scores.logs).all():
        raise InputError("It gives some held-out lists no chance at all.")
    return _Trial(scores, len(getattr(fit, "shares", [1])), clock() - started)


def score_judges(draws: Draws, rankings: Rankings, seed: int, work: Work) -> Scores:
    """Score under Plackett-Luce just what a Mallows model scores: each judge's poset."""
    draws, (rng,) = thinned(draws, _DRAWS_FOR_JUDGES), generators(seed, "judges", 1)
    people, weights = people_of(rankings, work.tick), draws.weights
    logs, errors = np.zeros((2, len(weights), len(people.counts)))
    owners, edges, times = people.comparisons
    for row, sides in zip(logs, weights[:, edges], strict=True):
        row += np.bincount(owners, times * np.log(sides[:, 0] / sides.sum(axis=1)), len(row))
    for owners, edges, members in people.families:
        rows = weights[:, members].reshape(-1, members.shape[1])
        found = Race(members.shape[1], edges, work).logs(rows, rng, effort=0.05)
        logs[:, owners], errors[:, owners] = (each.reshape(len(weights), -1) for each in found)
    totals: Floats = np.logaddexp.reduce(logs + np.log(draws.shares / len(draws))[:, None])
    worst = errors.max(axis=0) / np.sqrt(len(draws))
    check_error(float(worst.mean()))
    return Scores(totals, worst)


def _standings(trials: dict[str, _Trial], counts: Ints) -> list[Standing]:
    best = max(trials.values(), key=lambda trial: float(trial.scores.logs @ counts)).scores.logs
    standings = [
        Standing(name, *compare(scores.logs, best, counts), clusters, not scores.errors.any(), time)
        for name, (scores, clusters, time) in trials.items()
    ]
    return sorted(standings, key=lambda standing: -standing.difference)
