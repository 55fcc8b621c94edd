"""Small mixtures of both families, with the probability of each of their rankings."""

import numpy as np

from inference import Draws, MallowsModel
from tests.inference.mallows import oracle

ITEMS = tuple("abcdef")
SHARES = np.array([0.7, 0.3])


def mallows():
    orders, phis = np.array([[3, 0, 5, 1, 4, 2], [2, 1, 0, 4, 3, 5]]), np.array([0.4, 0.8])
    model = MallowsModel(items=ITEMS, lists="top", shares=SHARES, phis=phis, orders=orders)
    return model, np.array(list(map(oracle.mallows, orders, phis, strict=True)))


def plackett_luce():
    weights = np.random.default_rng(0).gamma(1, size=(2, 6))
    chances = np.array(list(map(oracle.plackett_luce, weights)))
    return Draws.of(ITEMS, "top", [(SHARES, weights)]), chances


def open_mixture():
    """The first cluster never lists c, and the second neither b nor c."""
    weights = np.array([[0.4, 0.4, 0.0, 0.2], [0.5, 0.0, 0.0, 0.5]])
    return Draws.of(tuple("abc"), "open", [(SHARES, weights)])


def named(relations):
    return [(ITEMS[above], ITEMS[below]) for above, below in relations]
