"""Posets, and their probability under repeated insertion models."""

from inference.posets.poset import MAX_ITEMS, Poset
from inference.posets.recipe import PAPER_PHIS, PAPER_RECIPES, Recipe, random_poset, random_queries
from inference.posets.text import format_poset, parse_poset

__all__ = [
    "MAX_ITEMS",
    "PAPER_PHIS",
    "PAPER_RECIPES",
    "Poset",
    "Recipe",
    "format_poset",
    "parse_poset",
    "random_poset",
    "random_queries",
]
