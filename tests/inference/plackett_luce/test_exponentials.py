import math

import numpy as np
import pytest
from scipy import stats

from inference.plackett_luce.kernels.exponentials import fill_exponentials


def draws(counter, count):
    out = np.empty(count)
    fill_exponentials(counter, out, count)
    return out


def split_mix(counter):
    bits = counter * 0x9E3779B97F4A7C15 % 2**64
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
    return bits ^ bits >> 31


@pytest.mark.parametrize("counter", [0, 2**62 - 5])
def test_they_are_the_logs_of_the_published_generator(counter):
    exact = [-math.log(((split_mix(counter + k) >> 12) + 0.5) / 2**52) for k in range(5000)]
    assert draws(counter, 5000) == pytest.approx(exact, rel=1e-13)


def test_they_are_exponential_and_their_sums_are_gamma():
    sample = draws(12345, 300_000)
    assert stats.kstest(sample, "expon").pvalue > 0.01
    assert stats.kstest(sample.reshape(-1, 6).sum(axis=1), stats.gamma(6).cdf).pvalue > 0.01
