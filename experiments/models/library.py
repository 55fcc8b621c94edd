"""Posets and reference rankings."""

import hashlib
from typing import Any

from django.db import models
from django.urls import reverse

import inference
from experiments.models.base import Curatable, JSONText, tidy_tags
from experiments.schemas import to_json


class LibraryEntry(Curatable):
    tags = models.TextField(max_length=200, blank=True, help_text="Separated by commas.")
    size = models.PositiveIntegerField("items", editable=False)
    items = JSONText(editable=False)

    BULKY: tuple[str, ...] = ("items",)

    class Meta:
        abstract = True
        ordering = ["name", "id"]

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.tags = tidy_tags(self.tags)
        self.size = len(self.items)
        super().save(*args, **kwargs)

    def deletion_takes(self) -> str:
        return "Nothing else goes with it: runs keep their own copies of their inputs."


class ReferenceRanking(LibraryEntry):
    """Named items in order, best first."""

    def get_absolute_url(self) -> str:
        return reverse("reference", args=[self.pk])


class Poset(LibraryEntry):
    """Named items and acyclic relations between them, each a pair (above, below)."""

    poset_class = models.CharField("class", max_length=20, editable=False)
    fingerprint = models.CharField(max_length=64, editable=False, db_index=True)
    """Equal for the same order on the same items, however it was typed."""
    relations = JSONText(editable=False)

    BULKY = ("items", "relations")

    def get_absolute_url(self) -> str:
        return reverse("poset", args=[self.pk])

    @property
    def order(self) -> inference.Poset:
        return inference.Poset.from_relations(self.relations, self.items)

    @order.setter
    def order(self, order: inference.Poset) -> None:
        self.items, self.relations = list(order.items), order.relations
        self.size = len(order.items)
        self.poset_class = inference.poset_profile(order).poset_class
        canonical = to_json([sorted(order.items), sorted(order.covers())])
        self.fingerprint = hashlib.sha256(canonical.encode()).hexdigest()
