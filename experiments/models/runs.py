"""Runs, and experiments that group them."""

from datetime import timedelta
from typing import Any, Self

from django.db import models, transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from experiments.models.base import TAGGED, JSONText, Shareable, in_chunks
from experiments.schemas import RESULT_FORMAT

IMPORT = "import"
"""The `kind` of the hidden run that reads a big dataset."""

LIMIT_REACHED = "limit_reached"
"""The key of the reason, in the result of a study's run that could not finish."""


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (Status.QUEUED, Status.RUNNING)


class Experiment(Shareable):
    """A named group of runs, made by a study."""

    study = models.CharField(max_length=50)
    params = JSONText()

    class Meta:
        ordering = ["-id"]

    def get_absolute_url(self) -> str:
        return reverse("experiment", args=[self.pk])

    def deletion_takes(self) -> str:
        return f"Every run in it ({self.runs.count():,}) goes with it, results included."

    def delete(self, *args: Any, **kwargs: Any) -> Any:
        for chunk in in_chunks(list(self.runs.order_by("-id").values_list("pk", flat=True))):
            _delete_runs(Run.objects.filter(pk__in=chunk))
        return super().delete(*args, **kwargs)

    @transaction.atomic
    def share(self, shared: bool) -> None:
        super().share(shared)
        self.runs.update(shared=shared)


class Run(Shareable):
    """One computation, with its own copy of its inputs. `queueing/queue.py` moves its status.

    queued -> running -> succeeded, failed or cancelled
    queued -> cancelled
    running -> queued, when its worker stops or dies
    """

    kind = models.CharField(max_length=50)
    experiment = models.ForeignKey(Experiment, models.CASCADE, null=True, related_name="runs")
    dataset = models.ForeignKey("Dataset", models.SET_NULL, null=True, related_name="runs")
    fit = models.ForeignKey("self", models.SET_NULL, null=True, related_name="questions")
    tags = models.CharField(max_length=200, blank=True)
    notes = models.TextField(blank=True)

    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    turn = models.BigIntegerField(default=0)
    """Its place in the queue."""
    threads = models.PositiveIntegerField(null=True)
    """How many it asks for; None for a fair share of those that are free."""
    alone = models.BooleanField(default=False)
    """It has the worker to itself: its time is the measurement, or it needs all the memory."""
    not_before = models.DateTimeField(null=True)
    cancel_requested = models.BooleanField(default=False)

    claims = models.PositiveIntegerField(default=0)
    """Rises with each claim: the token that fences out an earlier claimant."""
    crashes = models.PositiveIntegerField(default=0)
    worker = models.CharField(max_length=100, blank=True)
    task = models.CharField(max_length=36, blank=True)
    cores = models.PositiveIntegerField(default=0)
    """How much of its worker's budget it holds."""
    lease_until = models.DateTimeField(null=True)

    progress = models.FloatField(default=0)
    stage = models.CharField(max_length=200, blank=True)
    started = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)
    seconds = models.FloatField(default=0)
    """0 until it has succeeded: the two databases sort nulls differently."""
    headline = models.CharField(max_length=200, blank=True)
    error = models.TextField(blank=True)

    result_format = models.PositiveSmallIntegerField(default=RESULT_FORMAT)
    timed_out = models.BooleanField(default=False)
    """A study's run that reached its time or memory limit, which is a measurement too."""
    measures = JSONText(default=dict)
    """The result's main numbers, so that lists and studies need not load it."""
    point = JSONText(default=dict)
    """Where it stands in its study."""
    descriptions = JSONText(default=dict)
    """What its owner wrote in the result's editable cells."""
    source = JSONText(default=dict)
    """Its dataset's file and how that was read, which outlives the dataset."""
    provenance = JSONText(default=dict)
    params = JSONText()
    result = JSONText(null=True)

    BULKY = ("descriptions", "source", "provenance", "params", "result")

    class Meta:
        ordering = ["-id"]
        indexes = [
            models.Index(fields=["status", "turn", "id"]),
            models.Index(fields=["experiment", "status", "turn"]),
            # One for each filter and order of the run list.
            models.Index(fields=["owner", "status", "id"]),
            models.Index(fields=["owner", "kind", "id"]),
            models.Index(fields=["owner", "name", "id"]),
            models.Index(fields=["owner", "seconds", "id"]),
            models.Index(fields=["tags"], condition=TAGGED, name="tagged_runs"),
            models.Index(fields=["id"], condition=models.Q(shared=True), name="shared_runs"),
        ]

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    def delete(self, *args: Any, **kwargs: Any) -> Any:
        return _delete_runs(Run.objects.filter(pk=self.pk))

    def deletion_takes(self) -> str:
        return "Its result, downloads and notes go with it. Its inputs stay."

    @classmethod
    def owned_by(cls, user: Any) -> QuerySet[Self]:
        return super().owned_by(user).exclude(kind=IMPORT)

    @classmethod
    def visible_to(cls, user: Any) -> QuerySet[Self]:
        return super().visible_to(user).exclude(kind=IMPORT)

    @property
    def answered(self) -> bool:
        """Whether it has a result of its kind, and not only a note that it reached a limit."""
        return self.status == Status.SUCCEEDED and LIMIT_REACHED not in self.result

    @property
    def active(self) -> bool:
        return self.status in ACTIVE

    @property
    def remaining(self) -> timedelta | None:
        """The time still to go at the pace so far, once there is a pace to speak of."""
        if self.status != Status.RUNNING or not self.started or self.progress < 0.05:
            return None
        return (timezone.now() - self.started) * (1 - self.progress) / self.progress


@transaction.atomic
def _delete_runs(runs: QuerySet[Run]) -> tuple[int, dict[str, int]]:
    runs.update(cancel_requested=True)  # locks them, so that no worker attaches a blob meanwhile
    return runs.only("pk").delete()
