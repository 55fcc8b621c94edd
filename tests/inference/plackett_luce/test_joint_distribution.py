"""Every sampler leaves the joint distribution of parameters and data as it was.

Draw both from the prior, sweep, and compare statistics after and before. Replicates are
independent, so each mean difference gives a z-score. A planted bug shows that the test can fail.
"""

import numpy as np
import pytest

from inference.packing import pack, with_own_orders
from inference.plackett_luce.kernels import population
from inference.plackett_luce.kernels.sufficient_statistics import ONE_CLUSTER, draw_statistics
from inference.plackett_luce.samplers import (
    closed_mixture,
    dirichlet_process,
    finite,
    gamma_process,
    gap_move,
    open_mixture,
)
from inference.selecting import only_listed
from tests.inference.plackett_luce import oracles
from tests.inference.plackett_luce.samples import rankings_of

REPLICATES = 1500
LIMIT = 4.0
TIES = 0.15
PRIORS = dirichlet_process.Priors(theta=(3, 3), beta=(4, 10), alpha=(6, 2))


def largest_z(replicate, replicates=REPLICATES, sweeps=3):
    rng, changes = np.random.Generator(np.random.SFC64(7)), []
    for _ in range(replicates):
        chain = replicate(rng)
        before = statistics(chain)
        for _ in range(sweeps):
            chain.sweep()
        changes.append(statistics(chain) - before)
    changes = np.array(changes)
    return np.abs(changes.mean(axis=0) / (changes.std(axis=0) + 1e-12)).max() * replicates**0.5


def statistics(chain):
    """Numbers that describe the parameters, and how they sit with the data."""
    table = chain.table
    labels = chain.labels if len(chain.labels) else np.zeros(table.counts.sum(), int)
    shares = chain.weights / chain.weights.sum(axis=1, keepdims=True)
    starts = np.repeat(table.starts[:-1], table.counts)
    lasts = np.maximum(np.repeat(table.stops, table.counts) - 1, starts)
    first, last = shares[labels, table.picks[starts]], shares[labels, table.picks[lasts]]
    values = [first.mean(), last.mean(), np.log(first).mean(), np.log(last).mean()]
    values += [shares[labels, -1].mean(), (shares[labels] ** 2).sum(axis=1).mean()]
    values += [(shares == 0).mean(), len(set(labels)), (labels[:, None] == labels).mean()]
    values += [np.log(getattr(chain, name, 1)) for name in ("alpha", "beta", "theta")]
    values.append(getattr(chain, "sigma", 0))
    if isinstance(chain, finite.FiniteChain):
        values.append(chain.shares[labels].mean())
    else:
        values.append(np.log(chain.weights.sum(axis=1))[labels].mean())
    if hasattr(chain, "base"):
        values += [np.log1p(chain.base.sum()), np.log1p(chain.base[-1]), (chain.base == 0).mean()]
    return np.array(values, float)


def observe(rng, weights, labels, meaning, longest, ties=TIES):
    """Draw a list for each label, and tabulate them."""
    items, orders = weights.shape[1], []
    for label in labels:
        order = oracles.race(rng, weights[label])
        length = rng.integers(1 + (meaning == "subset"), longest + 1)
        on_offer = np.isin(order, rng.permutation(items)[:length])
        orders.append(order[on_offer] if meaning == "subset" else order[:length])
    return tabulate(rng, orders, items, labels, meaning, ties)


def tabulate(rng, orders, items, labels, meaning, ties=TIES):
    """Hide some order in ties. Return the sampler's table, its labels, and the items it kept."""
    lists = [oracles.with_ties(rng, order, ties) for order in orders]
    rankings, kept = rankings_of(lists, items, meaning), np.arange(items)
    if meaning == "open":
        rankings, kept = only_listed(rankings), np.unique(rankings.picks)
    packed = pack(rankings, meaning, unseen=meaning == "open")
    table, people = with_own_orders(packed.table), np.argsort(packed.rows, kind="stable")
    for person, row in zip(people, np.repeat(range(len(table.counts)), table.counts), strict=True):
        start, stop = table.starts[row], table.stops[row]
        table.picks[start:stop] = np.searchsorted(kept, orders[person][: stop - start])
    return table, labels[people].astype(np.int32), kept


def lump_unseen(weights, kept):
    unseen = np.delete(weights, kept, axis=-1).sum(axis=-1, keepdims=True)
    return np.concatenate([weights[..., kept], unseen + 1e-20 * weights.max()], axis=-1)


def finite_model(meaning, clusters, items, people=20, ties=TIES):
    def replicate(rng):
        weights = rng.dirichlet(np.full(items, 0.7), clusters)
        shares = rng.dirichlet(np.ones(clusters))
        labels = rng.choice(clusters, people, p=shares)
        table, labels, _ = observe(rng, weights, labels, meaning, 4, ties)
        labels = labels if clusters > 1 else ONE_CLUSTER
        return finite.FiniteChain(table, rng, labels, shares, weights, 0.7)

    return replicate


def process(learns_sigma):
    def replicate(rng):
        alpha, sigma = rng.gamma(12, 1 / 2), rng.uniform(1e-6, 1 - 1e-4) * learns_sigma
        labels = np.zeros(5, int)
        if learns_sigma:
            orders, atoms = oracles.process_lists(rng, alpha, sigma, rng.integers(1, 4, 5))
            table, _, kept = tabulate(rng, orders, len(atoms), labels, "open")
        else:
            atoms = oracles.gamma_process(rng, alpha, 300)
            table, _, kept = observe(rng, atoms[None], labels, "open", 3)
        weights = lump_unseen(atoms[None], kept)
        return gamma_process.ProcessChain(table, rng, weights, sigma, learns_sigma, alpha, (12, 2))

    return replicate


def draw_hyperparameters(rng):
    return [rng.gamma(shape, 1 / rate) for shape, rate in (PRIORS.theta, PRIORS.beta, PRIORS.alpha)]


def closed(meaning, items, people):
    def replicate(rng):
        theta, beta, _ = draw_hyperparameters(rng)
        labels, base = oracles.restaurant(rng, theta, people), rng.gamma(1, 1 / beta, items)
        weights = np.maximum(rng.gamma(base, size=(labels.max() + 1, items)), 1e-100)
        table, labels, _ = observe(rng, weights, labels, meaning, 4)
        state = (labels, np.bincount(labels), weights, base, theta, beta, PRIORS, 0.2)
        return closed_mixture.ClosedChain(table, rng, *state)

    return replicate


def shared_atoms(people):
    def replicate(rng):
        theta, beta, alpha = draw_hyperparameters(rng)
        labels = oracles.restaurant(rng, theta, people)
        clusters, shared = labels.max() + 1, oracles.gamma_process(rng, alpha) / beta
        private = np.kron(np.eye(clusters), np.ones(150))
        private *= np.concatenate([oracles.gamma_process(rng, alpha) for _ in range(clusters)])
        weights = np.hstack([rng.gamma(rng.poisson(shared, (clusters, 150))), private])
        table, labels, kept = observe(rng, weights, labels, "open", 3)
        base = lump_unseen(np.append(shared, np.zeros(150 * clusters)), kept)
        state = (labels, np.bincount(labels), lump_unseen(weights, kept), base, theta, beta)
        return open_mixture.OpenChain(table, rng, *state, PRIORS, 0.2, alpha=alpha)

    return replicate


SAMPLERS = {
    "one model, top lists": finite_model("top", 1, 3, people=60),
    "one model, pooled waits": finite_model("top", 1, 3, people=30, ties=0),
    "one model, subsets": finite_model("subset", 1, 5),
    "three groups, many items": finite_model("top", 3, 20),
    "gamma process": process(False),
    "generalised gamma process": process(True),
    "closed mixture, top lists": closed("top", 4, 30),
    "closed mixture, subsets": closed("subset", 4, 8),
    "open mixture": shared_atoms(6),
}


@pytest.mark.parametrize("name", SAMPLERS)
def test_a_sweep_keeps_the_joint_distribution(monkeypatch, name):
    monkeypatch.setattr(gap_move, "_FEWEST_WINS", 0)  # these lists are too few to call for it
    monkeypatch.setattr(gap_move, "_TURNS", 1)
    assert largest_z(SAMPLERS[name]) < LIMIT


def one_table_for_each_item(wins, base, rng, tables):
    tables += (wins > 0).sum(axis=1)


def no_private_items(wins, damping, base, rates, rng, counts):
    counts += wins > 0


def ignoring_counts(draw_statistics):
    def draw(table, columns, labels, rng):
        tally = draw_statistics(table, columns, labels, rng)
        once = draw_statistics(
            table._replace(counts=np.ones_like(table.counts)), columns, labels, rng
        )
        return once._replace(wins=tally.wins)

    return draw


BUGS = [
    ("closed mixture, top lists", closed_mixture, "_count_tables", one_table_for_each_item),
    ("open mixture", open_mixture, "_draw_used_counts", no_private_items),
    ("one model, top lists", population, "draw_statistics", ignoring_counts(draw_statistics)),
    ("generalised gamma process", gamma_process, "tilted_stable", lambda sigma, mass, rng: mass),
]


@pytest.mark.parametrize(("name", "module", "part", "bug"), BUGS, ids=[bug[2] for bug in BUGS])
def test_a_planted_bug_is_caught(monkeypatch, name, module, part, bug):
    monkeypatch.setattr(module, part, bug)
    assert largest_z(SAMPLERS[name], replicates=400) > 1.5 * LIMIT
