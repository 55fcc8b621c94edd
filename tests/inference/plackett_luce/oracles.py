"""Slow and obvious Plackett-Luce arithmetic. It imports nothing that it judges.

A list is a list of places, best first, and a place is a list of item numbers.
"""

import itertools
import math
from fractions import Fraction

import numpy as np


def chance(places, weights, subset=False):
    """The exact probability of a list, summed over every order of its ties."""
    weights = [Fraction(float(weight)) for weight in weights]
    named = [item for place in places for item in place]
    offered = sum(weights[item] for item in named) if subset else sum(weights)
    total = Fraction(0)
    for orders in itertools.product(*map(itertools.permutations, places)):
        product, left = Fraction(1), offered
        for item in itertools.chain(*orders):
            product *= weights[item] / left if weights[item] else 0
            left -= weights[item]
        total += product
    return total


def log(fraction):
    return math.log(fraction.numerator) - math.log(fraction.denominator) if fraction else -math.inf


def log_chance(places, shares, weights, subset=False):
    """The log probability of a list under a mixture."""
    terms = zip(shares, weights, strict=True)
    return log(sum(Fraction(float(share)) * chance(places, row, subset) for share, row in terms))


def log_likelihood(lists, counts, weights, subset=False):
    terms = zip(lists, counts, strict=True)
    return sum(count * log(chance(places, weights, subset)) for places, count in terms)


def log_equal_tie(size, weight, rest):
    """The log probability that `size` items of one weight all come before the rest."""
    return sum(math.log(left * weight / (left * weight + rest)) for left in range(1, size + 1))


def beats(lists, items, subset):
    """The transitive closure of "is ranked above", as a matrix."""
    above = np.eye(items)
    for places in lists:
        missing = [] if subset else sorted(set(range(items)).difference(*places))
        for high, low in itertools.combinations([*places, missing], 2):
            above[np.ix_(high, np.array(low, int))] = 1
    return np.linalg.matrix_power(above, items) > 0


def random_lists(rng, items, count, ties=0.0):
    """Lists of every length, in which each item joins the place before it with chance `ties`."""
    lists = []
    for _ in range(count):
        lists.append(with_ties(rng, rng.permutation(items)[: rng.integers(1, items + 1)], ties))
    return lists


def with_ties(rng, order, ties):
    """Forget the order of some neighbours."""
    places = []
    for item in map(int, order):
        if places and rng.random() < ties:
            places[-1].append(item)
        else:
            places.append([item])
    return places


def race(rng, weights):
    """A full ranking, drawn from the model."""
    with np.errstate(divide="ignore"):
        return np.argsort(-np.log(weights) - rng.gumbel(size=len(weights)))


def restaurant(rng, theta, people):
    """A partition from the Chinese restaurant process."""
    labels = []
    for person in range(people):
        new = rng.random() * (theta + person) < theta
        labels.append(max(labels, default=-1) + 1 if new else labels[rng.integers(person)])
    return np.array(labels)


def gamma_process(rng, mass, atoms=150):
    """The atoms of a gamma process of rate 1, by breaking a stick."""
    breaks = rng.beta(1, mass, atoms)
    return rng.gamma(mass) * breaks * np.cumprod(np.append(1, 1 - breaks[:-1]))


def tilted_stable(rng, sigma, mass):
    """Add up many small stable variables, each kept with chance exp(-itself)."""
    pieces, total = math.ceil(mass), 0.0
    left = pieces
    while left:
        u, e = rng.uniform(0, math.pi, left), rng.exponential(size=left)
        logs = np.log(np.sin(sigma * u)) + (math.log(mass / pieces) - np.log(np.sin(u))) / sigma
        logs += (1 - sigma) / sigma * np.log(np.sin((1 - sigma) * u) / e)
        kept = logs < np.log(rng.exponential(size=left))
        total, left = total + np.exp(logs[kept]).sum(), left - kept.sum()
    return total


def process_lists(rng, alpha, sigma, lengths):
    """Top lists from a generalised gamma process, and the weights: seen items, then the rest."""
    weights, elapsed, orders = [], 0.0, []
    for length in lengths:
        arrivals = np.cumsum(rng.exponential(size=length)) / alpha
        new = ((1 + elapsed) ** sigma + sigma * arrivals) ** (1 / sigma) - 1 - elapsed
        times = np.concatenate([rng.exponential(size=len(weights)) / weights, new])
        orders.append(np.argsort(times)[:length])
        for time in new[: (orders[-1] >= len(weights)).sum()]:
            weights.append(rng.gamma(1 - sigma) / (1 + elapsed + time) + 1e-90)
        elapsed += times[orders[-1][-1]]
    unseen = tilted_stable(rng, sigma, alpha * (1 + elapsed) ** sigma / sigma) / (1 + elapsed)
    return orders, np.array([*weights, unseen])
