import numpy as np
import pytest

from inference.packing import pack
from inference.plackett_luce.kernels.population import Population
from tests.inference.plackett_luce.samples import rankings_of


@pytest.mark.parametrize(
    ("meaning", "items", "popular"),
    [("top", 5, 5), ("subset", 5, 5), ("open", 4, 4), ("top", 62, 6)],
)
def test_pooled_waits_have_the_mean_and_variance_of_separate_ones(meaning, items, popular):
    rng = np.random.default_rng(0)
    orders = [items - 1 - rng.permutation(popular)[: rng.integers(2, 7)] for _ in range(3000)]
    lists = [[[item] for item in order] for order in orders]
    packed = pack(rankings_of(lists, items, meaning), meaning, unseen=meaning == "open")
    weights = rng.dirichlet(np.ones(packed.width))
    wins, mean, variance = np.zeros((3, packed.width))
    for order in orders:
        offered = list(order if meaning == "subset" else range(packed.width))
        for item in order[: len(offered) - 1]:
            wins[item] += 1
            mean[offered] += 1 / weights[offered].sum()
            variance[offered] += 1 / weights[offered].sum() ** 2
            offered.remove(item)

    population = Population(packed.table, packed.width)
    assert len(population.table.counts) < len(packed.table.counts) / 2
    draws = np.array([population.draw(weights[None], rng) for _ in range(2000)])[:, :, 0]
    assert (draws[:, 0] == wins).all()
    assert draws[:, 1].mean(axis=0) == pytest.approx(mean, rel=3e-3)
    assert draws[:, 1].var(axis=0) == pytest.approx(variance, rel=0.15)
