"""What moving one item of the reference does to the closed forms of the likelihood."""

from typing import NamedTuple

import numpy as np

from inference.arrays import Floats, Ints
from inference.compiled import kernel
from inference.kernel_tools import at, helper, inlined
from inference.work import Work

LEAST_GAIN = 1e-9
_STEPS_IN_A_TASK = 5e7
_NEAR = 12
"""Most moves are short, and far quicker to find than long ones."""


class Terrain(NamedTuple):
    """The closed forms at one phi, as a function of the reference."""

    swaps: Floats
    """The layered lists' gain when b passes a, which was just above it, at `[a, b]`."""
    starts: Ints
    rivals: Ints
    signs: Ints
    weights: Floats
    """These four are the comparisons of each item, as `Pairs.meetings` gives them."""
    chances: Floats


def places_of(order: Ints) -> Ints:
    return np.argsort(order)


def _spans(terrain: Terrain) -> list[tuple[int, int]]:
    size = len(terrain.swaps)
    step = max(1, int(_STEPS_IN_A_TASK / (size + 4 * len(terrain.rivals))))
    return [(first, min(first + step, size)) for first in range(0, size, step)]


def move_gains(terrain: Terrain, order: Ints, work: Work) -> Floats:
    """Return at `[p, q]` the gain in log-likelihood when the item in place p moves to q."""
    gains = np.zeros((len(order), len(order)))
    for first, end in _spans(terrain):
        _fill_rows(terrain, order, places_of(order), first, end, gains)
        work.tick()
    return gains


def settle(terrain: Terrain, order: Ints, work: Work) -> Ints:
    """Move one item after another to its best place, until none would move."""
    order, places = order.copy(), places_of(order)
    # Rounding must not pass for a gain, or items could go round for ever.
    scale = np.abs(terrain.swaps).max() + terrain.weights.sum() * -terrain.chances.min()

    def sweep(reach: int) -> bool:
        moves = 0
        for span in _spans(terrain):
            moves += _sweep(terrain, order, places, *span, reach, LEAST_GAIN + 1e-12 * scale)
            work.tick()
        return moves > 0

    while sweep(len(order)):
        while len(order) > 4 * _NEAR and sweep(_NEAR):
            pass
    return order


def best_moves(gains: Floats, order: Ints, most: int | None = None) -> Ints:
    """Return the order after the best moves that do not cross one another."""
    targets, moved, taken = gains.argmax(axis=1), order.copy(), np.zeros(len(order), np.bool_)
    best = gains.max(axis=1)
    for place in np.argsort(-best, kind="stable")[:most].tolist():
        target = int(targets[place])
        span = slice(min(place, target), max(place, target) + 1)
        if best[place] > 1e3 * LEAST_GAIN and not taken[span].any():
            taken[span] = True
            moved[span] = np.roll(order[span], 1 if target < place else -1)
    return moved


@inlined
def _shifted(terrain: Terrain, places: Ints, item: int, step: int, other: int) -> float:
    """Return what an item's comparisons gain when it takes a step, and so swaps with `other`."""
    total, middle, place = 0.0, len(places) - 1, places[at(item)]
    for entry in range(at(terrain.starts[at(item)]), at(terrain.starts[at(item + 1)])):
        rival, sign = terrain.rivals[entry], terrain.signs[entry]
        gap = middle + sign * (places[at(rival)] - place)
        change = terrain.chances[at(gap - sign * step)] - terrain.chances[at(gap)]
        if rival == other:  # each of the two counts half
            change = (terrain.chances[at(2 * middle - gap)] - terrain.chances[at(gap)]) / 2
        total += terrain.weights[entry] * change
    return total


@helper(_nrt=False)
def _fill_row(
    terrain: Terrain, order: Ints, places: Ints, item: int, reach: int, row: Floats
) -> None:
    """Walk an item `reach` places each way by swaps, noting the gains. Then put all back."""
    home, compared = places[item], len(terrain.rivals) > 0
    row[home] = 0.0
    for step in range(-1, 2, 2):
        gain, end = 0.0, min(max(home + step * (reach + 1), -1), len(order))
        for place in range(home + step, end, step):
            other = order[at(place)]
            gain += step * terrain.swaps[at(item), at(other)]
            if compared:
                gain += _shifted(terrain, places, item, step, other)
                gain += _shifted(terrain, places, other, -step, item)
                places[item], places[other] = place, place - step
            row[at(place)] = gain
        for place in range(home, end if compared else home, step):
            places[order[place]] = place


@kernel
def _fill_rows(
    terrain: Terrain, order: Ints, places: Ints, first: int, end: int, gains: Floats
) -> None:
    for place in range(first, end):
        _fill_row(terrain, order, places, order[place], len(order), gains[place])


@kernel
def _sweep(
    terrain: Terrain, order: Ints, places: Ints, first: int, end: int, reach: int, least: float
) -> int:
    moves, row = 0, np.zeros(len(order))
    for item in range(first, end):
        _fill_row(terrain, order, places, item, reach, row)
        home = target = places[item]
        for place in range(max(home - reach, 0), min(home + reach + 1, len(row))):
            if row[place] > row[target] + least:
                target = place
        step = 1 if target > home else -1
        for place in range(home, target, step):
            order[place] = order[place + step]
            places[order[place]] = place
        order[target], places[item] = item, target
        moves += target != home
    return moves
