"""From one person's partial list: their cluster, and their likely next choices."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice, pairwise, product
from typing import NamedTuple

import numpy as np

from inference.arrays import Floats
from inference.clock import clock
from inference.errors import InputError, TooBigError
from inference.mallows.ascent import memberships
from inference.mallows.model import MallowsModel
from inference.packing import pack
from inference.plackett_luce.draws import Draws
from inference.plackett_luce.kernels.likelihood import cluster_log_likelihoods
from inference.progress import Progress, portion, silent
from inference.questions.asking import mallows_chances
from inference.questions.models import Fitted, ListKind, as_model, check_list_kind, numbers_of
from inference.rankings import Lists, Rankings

Choice = str | list[str] | tuple[str, ...] | set[str]
Places = list[list[int]]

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

    def __repr__(self) -> str:
        choices = [*self.next_choices.items(), ("a new item", self.new_item)]
        clusters = [(str(number), chance) for number, chance in enumerate(self.clusters)]
        lines = [f"<Prediction{' (an estimate)' * (not self.exact)}"]
        for title, chances in (("Next choice", choices), ("Cluster", clusters)):
            likeliest = sorted(chances, key=lambda entry: -entry[1])[:5]
            if texts := [f"{name} ({chance:.1%})" for name, chance in likeliest if chance]:
                lines.append(f"{title}: {', '.join(texts)}")
        return "\n".join(lines) + ">"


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
    choices: Iterable[Choice],
    *,
    lists: ListKind = "top",
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = silent,
) -> Prediction:
    """Predict from `choices`, best first. A tie is a nested list, or text such as "a = b".

    With `lists="top"` they are the person's favourites. With "subset" they are only in order, and
    say nothing of the other items.
    """
    started, model = clock(), as_model(fit)
    places = checked_places(choices, model.items)
    check_list_kind(lists)
    clusters: _Outlook | None
    if isinstance(model, MallowsModel) and lists == "top":
        outlook = clusters = _mallows_top(model, places)
    elif isinstance(model, MallowsModel):
        outlook = clusters = _mallows_subset(model, places, seed, threads, progress)
    else:
        progress(0, "Weighing the list")
        outlook = _plackett_luce(model.predictive, places, lists)
        clusters = _plackett_luce(model.clusters, places, lists) if model.clusters else None
    if outlook.logs.max() == -np.inf:
        raise InputError("No cluster of this fit lists all of these items, so nothing follows.")
    members, log = outlook.weighed()
    chances, size = (members[:, None] * outlook.chances).sum(axis=0), len(model.items)
    order = np.argsort(-chances[:size], kind="stable")
    unlisted = order[~np.isin(order, list(chain(*places)))]
    placed = clusters if clusters and len(clusters.logs) > 1 else None
    return Prediction(
        {model.items[item]: float(chances[item]) for item in unlisted},
        float(chances[size:].sum()),
        placed.weighed()[0].tolist() if placed and placed.logs.max() > -np.inf else [],
        placed.shares.tolist() if placed else [],
        log,
        outlook.exact,
        clock() - started,
    )


def checked_places(choices: Iterable[Choice], items: tuple[str, ...]) -> Places:
    """Return the numbers of the items in each place."""
    if isinstance(choices, str):
        raise InputError("Give the choices as a list of items, best first.")
    known = set(items)
    named = [labels for choice in choices if (labels := _labels(choice, known))]
    picks = numbers_of(chain(*named), items).tolist()
    for item, times in Counter(picks).items():
        if times > 1:
            raise InputError(f'The list names "{items[item]}" more than once.')
    numbers = iter(picks)
    return [list(islice(numbers, len(labels))) for labels in named]


def _labels(choice: Choice, known: set[str]) -> list[object]:
    if isinstance(choice, list | tuple | set):
        return list(choice)
    text = str(choice)
    if text in known:
        return [text]
    return [label.strip() for label in text.split(" = " if " = " in text else "=")]


def _plackett_luce(draws: Draws, places: Places, lists: Lists) -> _Outlook:
    picks, logs = np.fromiter(chain(*places), np.int32), np.zeros(len(draws.shares))
    if places:
        tied = np.concatenate([np.arange(len(place)) > 0 for place in places])
        person = Rankings(draws.items, np.array([0, len(picks)]), picks, tied, np.ones(1, np.int64))
        table = pack(person, lists, unseen=draws.has_unseen).table
        logs = cluster_log_likelihoods(table, 0, draws.weights)
    rest = draws.weights.copy()
    rest[:, picks] = 0
    mass = rest.sum(axis=1, keepdims=True)
    return _Outlook(draws.shares / len(draws), logs, rest / np.where(mass > 0, mass, 1))


def _mallows_top(model: MallowsModel, places: Places) -> _Outlook:
    """Each choice that passes over r items, earlier in the reference, has weight phi^r."""
    logs, chances = np.zeros(len(model.phis)), np.zeros(model.orders.shape)
    for cluster, (order, phi) in enumerate(zip(model.orders, model.phis, strict=True)):
        powers, left = phi ** np.arange(len(order)), order.tolist()
        totals = np.cumsum(powers)
        for place in places:
            # Take a tie in the reference's order; its own orders then weigh as a small model's do.
            for own_total, item in zip(totals, sorted(place, key=left.index), strict=False):
                passed = left.index(item)
                logs[cluster] += passed * np.log(phi) + np.log(own_total / totals[len(left) - 1])
                del left[passed]
        chances[cluster, left] = powers[: len(left)] / totals[len(left) - 1]
    return _Outlook(model.shares, logs, chances)


def _mallows_subset(
    model: MallowsModel, places: Places, seed: int, threads: int | None, progress: Progress
) -> _Outlook:
    """For each other item, ask for the list together with that item above all the rest."""
    rest = np.setdiff1d(np.arange(len(model.items)), list(chain(*places))).tolist()
    if len(rest) > _MOST_SUBSET_ITEMS:
        raise TooBigError(
            f"From a subset ranking, a Mallows model predicts among up to {_MOST_SUBSET_ITEMS} "
            f"other items, not {len(rest):,}. A list of favourites has no such limit."
        )
    listed, exact = [pair for both in pairwise(places) for pair in product(*both)], True
    joint = np.zeros((len(model.phis), max(len(rest), 1)))
    for number, item in enumerate(rest or [-1]):
        edges = np.array(listed + [(item, other) for other in rest if other != item], np.int64)
        step = portion(progress, number / joint.shape[1], (number + 1) / joint.shape[1])
        step(0, "Trying each next choice")
        found = mallows_chances(model, edges.reshape(-1, 2), seed, threads, step)
        joint[:, number] = [each.log_probability for each in found]
        exact &= all(each.exact for each in found)
    logs, chances = np.logaddexp.reduce(joint, axis=1), np.zeros(model.orders.shape)
    chances[:, rest] = np.exp(joint - logs[:, None])[:, : len(rest)]
    return _Outlook(model.shares, logs, chances, exact)
