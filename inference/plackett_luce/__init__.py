"""The Plackett-Luce family: one model, its nonparametric form, and two kinds of mixture.

Start in `models`. They call `optimisers` and `samplers`, and those call `kernels`.
"""

from inference.plackett_luce.draws import Draws
from inference.plackett_luce.holdout import split_rankings
from inference.plackett_luce.models.groups import GroupsFit, fit_groups
from inference.plackett_luce.models.mixture import MixtureFit, fit_mixture
from inference.plackett_luce.models.nonparametric import NonparametricFit, fit_nonparametric
from inference.plackett_luce.models.single import PlackettLuceFit, fit_plackett_luce
from inference.plackett_luce.partitions import adjusted_rand_index
from inference.plackett_luce.simulation import simulate_mixture, simulate_prior

__all__ = [
    "Draws",
    "GroupsFit",
    "MixtureFit",
    "NonparametricFit",
    "PlackettLuceFit",
    "adjusted_rand_index",
    "fit_groups",
    "fit_mixture",
    "fit_nonparametric",
    "fit_plackett_luce",
    "simulate_mixture",
    "simulate_prior",
    "split_rankings",
]
