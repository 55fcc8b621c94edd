"""Repeated insertion models: Mallows, generalised Mallows, or any table of insertion chances."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inference.arrays import Floats
from inference.errors import InputError
from inference.kernel_tools import flag, kernel_unless_few

Phi = float | Sequence[float] | Floats
Insertion = Sequence[Sequence[float]] | Sequence[Floats]

_ROW_TOLERANCE = 1e-6
_NOTHING: Floats = np.zeros(0)


class Model(NamedTuple):
    """Exactly one of the three fields is set, so that kernels see one type."""

    phi: float = 0.0
    phis: Floats = _NOTHING
    table: Floats = _NOTHING
    """The rows one after another, top position first."""

    @property
    def mallows(self) -> bool:
        return self.phi > 0

    @property
    def uniform(self) -> bool:
        return self.phi == 1

    def log_least_chance(self, size: int) -> float:
        """Return a lower bound on the logs of the first `size` rows' entries, zeros aside."""
        if len(self.table):
            return math.log(self.table[self.table > 0].min())
        return size * math.log(self.phi or self.phis.min()) - math.log(size)


def make_model(size: int, phi: Phi | None, insertion: Insertion | None) -> Model:
    """Check the parameters of a model over `size` items."""
    if insertion is not None and phi is None:
        return Model(table=_table(size, insertion))
    if phi is None or insertion is not None:
        raise InputError("Give either phi or an insertion table.")
    if isinstance(phi, float) and 0 < phi <= 1:
        return Model(float(phi))
    phis = _numbers(phi, "phi")
    if len(outside := phis[~((phis > 0) & (phis <= 1))]):
        raise InputError(f"phi must be above 0 and at most 1, not {outside[0]:g}.")
    if phis.ndim and phis.shape != (size,):
        raise InputError(f"phi needs one value for each of the {size} items, not {phis.size}.")
    # The first item has one place to go, so its phi changes nothing.
    if phis.size <= 1 or (phis[1:] == phis[-1]).all():
        return Model(float(phis.flat[-1]) if phis.size else 1.0)
    return Model(phis=phis)


def _numbers(values: object, name: str) -> Floats:
    try:
        return np.array(values, np.float64)
    except TypeError, ValueError, OverflowError:
        raise InputError(f"{name} must hold numbers only.") from None


def _table(size: int, insertion: Insertion) -> Floats:
    if len(insertion) != size:
        raise InputError(
            f"The insertion table needs a row for each of the {size} items, not {len(insertion)}."
        )
    rows = [_NOTHING]
    for number, values in enumerate(insertion, start=1):
        name = f"Row {number} of the insertion table"
        row = _numbers(values, name)
        if row.shape != (number,):
            raise InputError(f"{name} needs {number} chances, not {row.size}.")
        if not row.min() >= 0:
            raise InputError(f"{name} holds {row.min():g}, which is not a chance.")
        if not abs(row.sum() - 1) <= _ROW_TOLERANCE:
            raise InputError(f"{name} adds up to {row.sum():.7g}, not 1.")
        rows.append(row / row.sum())
    return np.concatenate(rows)


@kernel_unless_few(lambda row, *_: len(row))
def fill_chances(row: Floats, model: Model, placed: int, logs: bool) -> None:
    """Set `row[j]` to the chance (or its log) that the next item lands under j placed ones."""
    if len(model.table):
        for slot in range(placed + 1):
            chance = model.table[placed * (placed + 1) // 2 + slot]
            row[slot] = (math.log(chance) if chance else -np.inf) if logs else chance
        return
    phi = model.phis[placed] if len(model.phis) else model.phi
    total, power = 0.0, 1.0
    for slot in range(placed, -1, -1):
        row[slot] = power
        total += power
        power *= phi
    if logs:
        for slot in range(placed + 1):
            row[slot] = (placed - slot) * math.log(phi) - math.log(total)
    else:
        for slot in range(placed + 1):
            row[slot] /= total


def log_factorials(size: int, phi: float) -> Floats:
    """Return log [n]! for n up to `size`, where [n] = 1 + phi + ... + phi^(n - 1)."""
    logs = np.zeros(size + 1)
    logs[1:] = np.log((phi ** np.arange(size)).cumsum()).cumsum()
    return logs


@kernel_unless_few()
def log_pick_chances(size: int, model: Model, upward: bool) -> Floats:
    """Return at `[x, r]` the log weight of picking x while r items before it are left.

    Picking from the top, x was inserted above just those r; picking `upward`, under them.
    """
    chances, row = np.zeros((size, size)), np.zeros(size)
    for item in range(size):
        fill_chances(row, model, item, flag(True))
        for left in range(size):
            chances[item, left] = row[left if upward else item - left] if left <= item else -np.inf
    return chances
