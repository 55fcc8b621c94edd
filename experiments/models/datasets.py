"""Uploaded ranking data."""

from typing import Any

from django.db import models, transaction
from django.urls import reverse

from experiments.models.base import JSONText, Shareable
from experiments.models.runs import IMPORT


class Dataset(Shareable):
    """A file and one way of reading it. Once read, its rankings never change.

    Its blobs are the uploaded bytes, any item file, and the arrays of the parsed rankings.
    """

    description = models.TextField(blank=True)
    file_name = models.CharField(max_length=255)
    sha256 = models.CharField(max_length=64)
    ready = models.BooleanField(default=False)
    """False while a worker reads it."""
    error = models.TextField(blank=True)
    """Why a worker could not read it."""
    lists = models.CharField(max_length=10, blank=True)
    complete = models.BooleanField(default=False)
    """Every ranking lists every item, so `lists` need not be known."""
    ranking_count = models.BigIntegerField(default=0)
    item_count = models.IntegerField(default=0)
    options = JSONText(default=dict)
    report = JSONText(default=dict)

    class Meta:
        ordering = ["-id"]

    def get_absolute_url(self) -> str:
        return reverse("dataset", args=[self.pk])

    def deletion_takes(self) -> str:
        runs = self.runs.exclude(kind=IMPORT).count()
        kept = f" Runs on it ({runs:,}) keep their results, but cannot be repeated." if runs else ""
        return f"The uploaded file goes with it.{kept}"

    @transaction.atomic
    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        self.runs.filter(kind=IMPORT).delete()
        return super().delete(*args, **kwargs)

    @property
    def needs_lists(self) -> bool:
        """Whether models must wait for someone to say what a missing item means."""
        return self.ready and not (self.lists or self.complete)
