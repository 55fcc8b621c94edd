"""The warm-up's assignment step, which judges a list's own cluster as if the list were not in it.

Weights that were fitted to a list flatter it. With many items, that alone would keep any random
partition of alike lists in place.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from inference.arrays import Floats, Indices, Ints
from inference.packing import Table
from inference.plackett_luce.kernels.assignment import accumulate, pick
from inference.plackett_luce.kernels.likelihood import chances, log_chance
from inference.plackett_luce.kernels.vectors import (
    LANES,
    as_columns,
    as_int,
    cell,
    inlined,
    inner,
    keep_rolled,
    loop,
    padded,
    zeros,
)


class _Clusters(NamedTuple):
    weights: Floats
    sizes: Floats
    kept: Floats
    """By [item, cluster]: the part of a weight that is left when one win is taken away."""


def reassign(
    table: Table,
    weights: Floats,
    shapes: Floats,
    labels: Indices,
    sizes: Ints,
    rng: Generator | None,
) -> Floats:
    """Redraw `labels` in place. `shapes` are the wins, real and imagined, behind the weights.

    With no `rng`, leave them, and return by [cluster, other] the log-likelihood that a cluster's
    lists gain from being free to sit in the other too.
    """
    columns, count = as_columns(weights), len(sizes)
    kept = zeros(len(columns), count)
    kept[:, :count] = np.maximum(1 - 1 / shapes.T, 1e-9)
    overlap = np.zeros((0, 0) if rng else (count, count))
    chance = rng.random(len(labels)) if rng else np.empty(0)
    clusters = _Clusters(columns, padded(sizes), kept)
    work = zeros(2, count + LANES)
    _visit(table, clusters, labels, chance, overlap, work, *zeros(2, count))
    return overlap


@loop
def _visit(
    table: Table,
    clusters: _Clusters,
    labels: Indices,
    chance: Floats,
    overlap: Floats,
    work: Floats,
    quick: Floats,
    careful: Floats,
) -> None:
    first = 0
    for row in range(len(table.counts)):
        total = chances(table, row, clusters.weights, clusters.sizes, None, quick)[0]
        for person in range(first, first + table.counts[row]):
            own, kept = as_int(cell(labels, person)), 1.0
            for index in range(table.starts[row], table.stops[row]):
                keep_rolled()
                kept *= cell(clusters.kept, cell(table.picks, index) * len(quick) + own)
            odds, stay, leave = quick, quick[own] * kept, total - quick[own]
            if kept < 1e-9:  # the other clusters' odds may have been lost beside this one's
                odds, (stay, leave) = careful, _apart(table, row, clusters, own, careful)
            beyond = cell(chance, person) * (stay + leave) - stay if len(chance) else 0.0
            if beyond > 0.0:
                labels[person] = _another(odds, own, beyond / leave, work)
            for other in range(len(overlap)):
                ratio = min(odds[other] / max(stay, 1e-300), 1e300)
                overlap[own, other] += math.log1p(ratio) if ratio > 1e-3 else ratio
        first += table.counts[row]


@inner
def _apart(
    table: Table, row: int, clusters: _Clusters, own: int, odds: Floats
) -> tuple[float, float]:
    """Return the odds of staying and of leaving, worked out separately and in logs."""
    size, clusters.sizes[own] = clusters.sizes[own], 0.0
    leave, scale = chances(table, row, clusters.weights, clusters.sizes, None, odds)
    clusters.sizes[own] = size
    logs = log_chance(table, row, clusters.weights, own, None) - scale
    for index in range(table.starts[row], table.stops[row]):
        logs += math.log(clusters.kept[table.picks[index], own])
    return size * math.exp(min(logs, 600.0)), leave


@inlined
def _another(odds: Floats, own: int, chance: float, work: Floats) -> int:
    held, odds[own], last = cell(odds, own), 0.0, len(odds) - LANES
    other = pick(work[0], last, accumulate(odds, last, work[0]), chance, work[1])
    odds[own] = held
    return other if cell(odds, other) > 0.0 else own  # none but for rounding
