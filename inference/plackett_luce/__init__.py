"""The Plackett-Luce family: one model, its nonparametric form, and two kinds of mixture."""

from inference.plackett_luce.draws import Draws
from inference.plackett_luce.groups import GroupsFit, fit_groups
from inference.plackett_luce.holdout import split_rankings
from inference.plackett_luce.mixture import MixtureFit, fit_mixture
from inference.plackett_luce.nonparametric import (
    NonparametricFit,
    fit_nonparametric,
    simulate_prior,
)
from inference.plackett_luce.partition import adjusted_rand_index
from inference.plackett_luce.simulation import simulate_mixture
from inference.plackett_luce.single import PlackettLuceFit, fit_plackett_luce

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
