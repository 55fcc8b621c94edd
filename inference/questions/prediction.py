"""From one person's partial list: their cluster, and their likely next choices."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from inference.arrays import Floats, Ints
from inference.compiled import clock
from inference.errors import InputError, TooBigError
from inference.mallows.ascent import memberships
from inference.mallows.model import MallowsModel
from inference.mallows.work import Work
from inference.plackett_luce.draws import Draws
from inference.progress import Progress, portion, silent
from inference.questions.asking import mallows_chances
from inference.questions.models import Fitted, as_model, numbers_of

_MOST_SUBSET_ITEMS = 200


class Prediction(NamedTuple):
    next_choices: dict[str, float]
    """The chance that each item is their favourite among those not listed, from the likeliest."""
    new_item: float
    """On an open set, the chance that the favourite is an item that nobody has listed."""
    clusters: list[float]
    """The chance that they belong to each cluster; empty if there is one, or none allows it."""
    shares: list[float]
    """Those chances before the list was seen."""
    log_probability: float
    """Of the list itself."""
    exact: bool
    seconds: float


class _Outlook(NamedTuple):
    """By cluster: its share, the list's log probability, and the chance of each next choice."""

    shares: Floats
    logs: Floats
    chances: Floats
    exact: bool = True

    def weighed(self) -> tuple[Floats, float]:
        """Return the chance of each cluster given the list, and the list's log probability."""
        members, total = memberships(self.logs[:, None], self.shares)
        return members[:, 0], float(total[0])


def predict(
    fit: Fitted,
    choices: Iterable[str],
    *,
    lists: Literal["top", "subset"] = "top",
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = silent,
) -> Prediction:
    """Predict from `choices`, best first.

    With `lists="top"` they are the person's favourites. With "subset" they are only in order, and
    say nothing of the other items.
    """
    started, model = clock(), as_model(fit)
    picks = checked_choices(choices, model.items)
    if lists not in ("top", "subset"):
        raise InputError(f'`lists` must be "top" or "subset", not {lists!r}.')
    clusters: _Outlook | None
    if isinstance(model, MallowsModel) and lists == "top":
        outlook = clusters = _mallows_top(model, picks)
    elif isinstance(model, MallowsModel):
        outlook = clusters = _mallows_subset(model, picks, seed, threads, progress)
    else:
        with Work(1, progress) as work:
            outlook = _weighed(model.predictive, picks, lists, work)
            clusters = _weighed(model.clusters, picks, lists, work) if model.clusters else None
    if outlook.logs.max() == -np.inf:
        raise InputError("No cluster of this fit lists all of these items, so nothing follows.")
    members, log = outlook.weighed()
    chances, size = (members[:, None] * outlook.chances).sum(axis=0), len(model.items)
    order = np.argsort(-chances[:size], kind="stable")
    placed = clusters if clusters and len(clusters.logs) > 1 else None
    return Prediction(
        {model.items[item]: float(chances[item]) for item in order[~np.isin(order, picks)]},
        float(chances[size:].sum()),
        placed.weighed()[0].tolist() if placed and placed.logs.max() > -np.inf else [],
        placed.shares.tolist() if placed else [],
        log,
        outlook.exact,
        clock() - started,
    )


def checked_choices(choices: Iterable[str], items: tuple[str, ...]) -> Ints:
    if isinstance(choices, str):
        raise InputError("Give the choices as a list of items, best first.")
    picks = numbers_of(choices, items)
    for item, times in Counter(picks.tolist()).items():
        if times > 1:
            raise InputError(f'The list names "{items[item]}" more than once.')
    return picks


def _weighed(draws: Draws, picks: Ints, lists: str, work: Work) -> _Outlook:
    rest = draws.weights.copy()
    rest[:, picks] = 0
    mass, logs = rest.sum(axis=1), np.zeros(len(rest))
    # The last item of a subset is left over, not chosen.
    chosen, offered = picks, mass
    if lists == "subset":
        chosen, offered = picks[:-1], draws.weights[:, picks[-1:]].sum(axis=1)
    for item in chosen[::-1]:
        weight = draws.weights[:, item]
        offered = offered + weight
        with np.errstate(divide="ignore"):
            logs += np.log(weight / np.where(weight > 0, offered, 1))
        work.tick()
    return _Outlook(draws.shares / len(draws), logs, rest / np.where(mass > 0, mass, 1)[:, None])


def _mallows_top(model: MallowsModel, picks: Ints) -> _Outlook:
    """Each choice that passes over r items, earlier in the reference, has weight phi^r."""
    logs, chances = np.zeros(len(model.phis)), np.zeros(model.orders.shape)
    for cluster, (order, phi) in enumerate(zip(model.orders, model.phis, strict=True)):
        powers, left = phi ** np.arange(len(order)), order.tolist()
        totals = np.cumsum(powers)
        for item in picks.tolist():
            logs[cluster] += left.index(item) * np.log(phi) - np.log(totals[len(left) - 1])
            left.remove(item)
        chances[cluster, left] = powers[: len(left)] / totals[len(left) - 1]
    return _Outlook(model.shares, logs, chances)


def _mallows_subset(
    model: MallowsModel, picks: Ints, seed: int, threads: int | None, progress: Progress
) -> _Outlook:
    """For each other item, ask for the list together with that item above all the rest."""
    rest = np.setdiff1d(np.arange(len(model.items)), picks).tolist()
    if len(rest) > _MOST_SUBSET_ITEMS:
        raise TooBigError(
            f"From a subset ranking, a Mallows model predicts among up to {_MOST_SUBSET_ITEMS} "
            f"other items, not {len(rest):,}. A list of favourites has no such limit."
        )
    chain, exact = list(pairwise(picks.tolist())), True
    joint = np.zeros((len(model.phis), max(len(rest), 1)))
    for number, item in enumerate(rest or [-1]):
        edges = np.array(chain + [(item, other) for other in rest if other != item], np.int64)
        step = portion(progress, number / joint.shape[1], (number + 1) / joint.shape[1])
        step(0, "Trying each next choice")
        found = mallows_chances(model, edges.reshape(-1, 2), seed, threads, step)
        joint[:, number] = [each.log_probability for each in found]
        exact &= all(each.exact for each in found)
    logs, chances = np.logaddexp.reduce(joint, axis=1), np.zeros(model.orders.shape)
    chances[:, rest] = np.exp(joint - logs[:, None])[:, : len(rest)]
    return _Outlook(model.shares, logs, chances, exact)
