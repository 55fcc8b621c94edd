"""Keeping weights that were drawn from Gamma distributions usable."""

import numpy as np
from numpy.random import Generator

from inference.arrays import Floats

_SMALLEST = 1e-100


def rescaled(weights: Floats, shapes: Floats | float, rng: Generator) -> Floats:
    """Give each row a fresh Gamma total. Lists say nothing of it, so this speeds up mixing."""
    totals = np.maximum(rng.standard_gamma(shapes, len(weights)), _SMALLEST)
    return np.asarray(weights * (totals / weights.sum(axis=1))[:, None])


def positive(weights: Floats) -> Floats:
    """Lift the weights that a small Gamma shape left at or near zero."""
    floors = _SMALLEST * np.maximum(weights.max(axis=1, keepdims=True), _SMALLEST)
    return np.asarray(np.maximum(weights, floors))
