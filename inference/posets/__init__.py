"""Posets, and their probability under repeated insertion models.

Start at `probability`. It checks a `problem`, cuts it into knots by the `reductions`, and has the
`planner` choose one of the methods in `exact/` for each, or else turns to `estimate/`.
"""

from inference.posets.answer import PosetProbability, explain, format_log
from inference.posets.budget import DEFAULT_TIME_LIMIT, TimeLimitError
from inference.posets.conditional import conditional_probability
from inference.posets.forecast import Forecast, PosetProfile, poset_forecast, poset_profile
from inference.posets.marginals import (
    MAX_SAMPLES,
    Marginals,
    check_marginals,
    poset_marginals,
)
from inference.posets.planner import METHODS, MethodName
from inference.posets.poset import MAX_ITEMS, Poset
from inference.posets.probability import poset_probability
from inference.posets.problem import check_query
from inference.posets.recipe import PAPER_PHIS, PAPER_RECIPES, Recipe, random_poset, random_queries
from inference.posets.text import format_poset, parse_poset

__all__ = [
    "DEFAULT_TIME_LIMIT",
    "MAX_ITEMS",
    "MAX_SAMPLES",
    "METHODS",
    "PAPER_PHIS",
    "PAPER_RECIPES",
    "Forecast",
    "Marginals",
    "MethodName",
    "Poset",
    "PosetProbability",
    "PosetProfile",
    "Recipe",
    "TimeLimitError",
    "check_marginals",
    "check_query",
    "conditional_probability",
    "explain",
    "format_log",
    "format_poset",
    "parse_poset",
    "poset_forecast",
    "poset_marginals",
    "poset_probability",
    "poset_profile",
    "random_poset",
    "random_queries",
]
