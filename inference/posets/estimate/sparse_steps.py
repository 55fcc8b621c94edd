"""One step of the pick sweep over sparse states, and of learning what each state is worth.

A state is the set of items left. Its score is its weight so far times a guess h of the weight to
come, where log h is the sum of `worth[x]` over the items left.
"""

from typing import NamedTuple

import numpy as np

from inference.arrays import Floats, Indices, Ints
from inference.compiled import kernel
from inference.kernel_tools import at, helper, inlined
from inference.posets.bits import (
    copy_without,
    highest,
    holds_any,
    intern,
    members,
    ones,
    slot_of,
    slots_for,
    stirred,
    toggle,
)
from inference.posets.exact.sweep_states import Shape

_RESERVE = 4
"""One in so many of the states kept is chosen for variety."""
_IMPOSSIBLE = -40.0
"""In learning, the log weight that stands for a pick that the model rules out."""


class Layer(NamedTuple):
    """The states kept after some number of picks."""

    left: Ints
    ready: Ints
    """The items that may be picked next."""
    log_weights: Floats


def odds_of(log_chances: Floats) -> Floats:
    """Turn the weights of picks into the model's own chances of them, given the items left.

    With k items left before x, the weight that x has to come is the sum of its first k + 1 weights.
    The log chance of picking x is `[x, k, 0]`, plus `[y, its k, 1]` for each later y that is left.
    So the guess has only the relations to learn.
    """
    to_come = np.logaddexp.accumulate(log_chances, axis=1)
    odds = np.zeros((*log_chances.shape, 2))
    possible = to_come > -np.inf
    np.subtract(log_chances, to_come, out=odds[..., 0], where=possible)
    np.subtract(to_come[:, :-1], to_come[:, 1:], out=odds[:, 1:, 1], where=possible[:, 1:])
    return odds


@inlined
def _count_picks(layer: Layer) -> int:
    count = 0
    for state in range(len(layer.ready)):
        for word in range(layer.ready.shape[1]):
            count += ones(layer.ready[state, word])
    return count


@inlined
def _list_picks(
    layer: Layer, state: int, odds: Floats, worth: Floats, picks: Ints, logs: Floats
) -> tuple[int, float]:
    """Write the ready items and their log chances. Return their number and the log guess."""
    count = before = 0
    shift = guess = 0.0
    for word in range(layer.left.shape[1]):
        before += ones(layer.left[at(state), word])
    for word in range(layer.left.shape[1] - 1, -1, -1):
        left, ready = layer.left[at(state), word], layer.ready[at(state), word]
        while left:
            bit = highest(left)
            left ^= 1 << bit
            before -= 1
            item = at(64 * word + bit)
            picks[at(count)], logs[at(count)] = item, odds[item, at(before), 0] + shift
            count += ready >> bit & 1
            shift += odds[item, at(before), 1]
            guess += worth[item]
    return count, guess


@kernel
def advance(
    layer: Layer,
    shape: Shape,
    pivotal: Ints,
    odds: Floats,
    worth: Floats,
    width: int,
    offset: float,
) -> tuple[tuple[Ints, Ints, Floats], int, bool]:
    """Make every pick, merge equal states, and keep about `width` of them without bias.

    Returns the next layer's fields, the number of picks made, and whether nothing was dropped.
    """
    most = _count_picks(layer)
    left, origins = (
        np.empty((most + 1, layer.left.shape[1]), np.int64),
        np.empty((most, 2), np.int64),
    )
    sums, table = np.empty((most, 3)), np.zeros(slots_for(most), np.int32)
    picks, logs = np.empty(len(worth), np.int64), np.empty(len(worth))
    count = _merge_picks(layer, odds, worth, left, origins, sums, table, picks, logs)
    chances = np.empty(count)
    reserve = width // _RESERVE if count > width and len(pivotal) else 0
    _keep_chances(sums, width - reserve, chances)
    if reserve:
        _favour_variety(left, pivotal, sums, reserve, chances)
    kept = np.empty(min(count, width + 1), np.int64)
    total = 0
    for state in range(count):
        offset += chances[state]
        if offset >= 1 and total < len(kept):
            kept[total] = state
            total += 1
            offset -= 1
    words = left.shape[1]
    after = Layer(
        np.empty((total, words), np.int64), np.empty((total, words), np.int64), np.empty(total)
    )
    _gather(layer, shape, origins, sums, chances, kept, after)
    return (after.left, after.ready, after.log_weights), most, count <= width


@helper(_nrt=False)
def _merge_picks(
    layer: Layer,
    odds: Floats,
    worth: Floats,
    left: Ints,
    origins: Ints,
    sums: Floats,
    table: Indices,
    picks: Ints,
    logs: Floats,
) -> int:
    """List the distinct successors, each with a log weight, a multiple of it, and its log guess."""
    count = 0
    for state in range(len(layer.left)):
        ready, guess = _list_picks(layer, state, odds, worth, picks, logs)
        for pick in range(ready):
            item, log = picks[pick], layer.log_weights[state] + logs[pick]
            if log == -np.inf:
                continue
            copy_without(left, count + 1, layer.left, state, item)
            found = at(intern(left, count + 1, table, len(table), 1) - 1)
            if found == at(count):
                origins[found, 0], origins[found, 1] = state, item
                sums[found, 0], sums[found, 1], sums[found, 2] = log, 1.0, guess - worth[at(item)]
                count += 1
            elif log > sums[found, 0]:
                sums[found, 0], sums[found, 1] = (
                    log,
                    1 + sums[found, 1] * np.exp(sums[found, 0] - log),
                )
            else:
                sums[found, 1] += np.exp(log - sums[found, 0])
    return count


@helper(_nrt=False, fastmath={"reassoc", "nsz"})
def _keep_chances(sums: Floats, width: int, chances: Floats) -> None:
    """Set each chance to min(1, score / c), with c such that they add up to `width`."""
    count, best = len(chances), -np.inf
    for state in range(count):
        best = max(best, sums[state, 0] + sums[state, 2])
    for state in range(count):
        # The floor keeps every chance above 0, as the estimate needs.
        chances[state] = sums[state, 1] * np.exp(
            max(sums[state, 0] + sums[state, 2] - best, -600.0)
        )
    cutoff, certain = np.inf if count > width else 0.0, -1
    while cutoff:
        above, rest = 0, 0.0
        for state in range(count):
            above += chances[state] >= cutoff
            rest += chances[state] if chances[state] < cutoff else 0.0
        if above <= certain or above >= width:
            break
        cutoff, certain = rest / (width - above), above
    for state in range(count):
        chances[state] = min(chances[state] / cutoff, 1.0)


@helper()
def _favour_variety(left: Ints, pivotal: Ints, sums: Floats, reserve: int, chances: Floats) -> None:
    """Share `reserve` equally among the sets of `pivotal` items left, whatever their scores.

    A linear guess can be wrong by any factor between two such sets, and would then never see the
    mass behind one of them. Sets that share a slot count as one.
    """
    slots = slots_for(reserve // 2)
    groups, shares = np.empty(len(chances), np.int64), np.empty(len(chances))
    best, totals = np.full(slots, -np.inf), np.zeros(slots)
    for state in range(len(chances)):
        mixed = 0
        for word in range(len(pivotal)):
            mixed = stirred(mixed, left[state + 1, word] & pivotal[word])
        group = groups[state] = slot_of(mixed, slots)
        best[group] = max(best[group], sums[state, 0] + sums[state, 2])
    used = 0
    for state in range(len(chances)):
        group = groups[state]
        behind = sums[state, 0] + sums[state, 2] - best[group]
        shares[state] = sums[state, 1] * np.exp(behind) if behind > -12 else 0.0
        used += totals[group] == 0 and shares[state] > 0
        totals[group] += shares[state]
    for state in range(len(chances)):
        share = reserve / used * shares[state] / totals[groups[state]]
        chances[state] = min(chances[state] + share, 1.0)


@helper(_nrt=False)
def _gather(
    layer: Layer,
    shape: Shape,
    origins: Ints,
    sums: Floats,
    chances: Floats,
    kept: Ints,
    after: Layer,
) -> None:
    for index in range(len(after.left)):
        state = kept[index]
        parent, item = origins[state, 0], origins[state, 1]
        after.log_weights[index] = sums[state, 0] + np.log(sums[state, 1] / chances[state])
        copy_without(after.left, index, layer.left, parent, item)
        copy_without(after.ready, index, layer.ready, parent, item)
        for entry in range(shape.below_starts[item], shape.below_starts[item + 1]):
            if not holds_any(
                after.left, index, shape.above_starts, shape.above, shape.below[entry]
            ):
                toggle(after.ready, index, shape.below[entry])


@kernel
def lookahead(layer: Layer, odds: Floats, worth: Floats) -> Floats:
    """Return for each state how far the guess one pick later exceeds the same guess made now."""
    gains, picks, terms = (
        np.empty(len(layer.left)),
        np.empty(len(worth), np.int64),
        np.empty(len(worth)),
    )
    for state in range(len(gains)):
        count, best, total = _list_picks(layer, state, odds, worth, picks, terms)[0], -np.inf, 0.0
        for pick in range(count):
            log = terms[pick]
            terms[pick] = (log if log > -np.inf else _IMPOSSIBLE) - worth[at(picks[pick])]
            best = max(best, terms[pick])
        for pick in range(count):
            total += np.exp(terms[pick] - best) if terms[pick] > best - 12 else 0.0
        gains[state] = best + np.log(total)
    return gains


@kernel
def moments(left: Ints, size: int, values: Floats) -> tuple[Ints, Floats, Floats]:
    """Return the items left in some states but not all, their scatter, and that with `values`."""
    states, words = len(left), len(left) // 64 + 1
    columns, counts, sums = np.zeros((size, words), np.int64), np.zeros(size), np.zeros(size)
    items = np.zeros(size, np.int64)
    for state in range(states):
        for index in range(members(left, state, items)):
            item = at(items[index])
            columns[item, state >> 6] |= 1 << (state & 63)
            counts[item] += 1
            sums[item] += values[state]
    varying, count = np.zeros(size, np.int64), 0
    for index in range(size):
        varying[count] = index
        count += 0 < counts[index] < states
    scatter, joint = np.zeros((count, count)), np.zeros(count)
    for row in range(count):
        a = at(varying[row])
        joint[row] = sums[a]
        for column in range(row + 1):
            b, both = at(varying[column]), 0
            for word in range(words):
                both += ones(columns[a, word] & columns[b, word])
            scatter[row, column] = scatter[column, row] = both - counts[a] * counts[b] / states
    return varying[:count], scatter, joint


@kernel
def links(layer: Layer, after: Ints, odds: Floats) -> tuple[Ints, Floats]:
    """Return the picks into kept states as (state, item, successor), and their log weights."""
    most, spare = _count_picks(layer), len(after) + 1
    keys, table = (
        np.empty((spare + 1, after.shape[1]), np.int64),
        np.zeros(slots_for(spare), np.int32),
    )
    for state in range(1, spare):
        for word in range(after.shape[1]):
            keys[state, word] = after[state - 1, word]
        intern(keys, state, table, len(table), 1)
    found, logs, count = np.empty((most, 3), np.int64), np.empty(most), 0
    picks, terms, worth = np.empty(len(odds), np.int64), np.empty(len(odds)), np.zeros(len(odds))
    for state in range(len(layer.left)):
        for pick in range(_list_picks(layer, state, odds, worth, picks, terms)[0]):
            copy_without(keys, spare, layer.left, state, picks[pick])
            successor = intern(keys, spare, table, len(table), 1)
            found[count, 0], found[count, 1], found[count, 2] = state, picks[pick], successor - 1
            logs[count] = layer.log_weights[state] + terms[pick]
            count += successor != spare
    return found[:count], logs[:count]
