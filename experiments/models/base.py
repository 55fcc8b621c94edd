"""What several models share."""

import json
import time
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Any, Self

from django.conf import settings
from django.db import models
from django.db.models import QuerySet
from django.http import Http404
from django.utils import timezone

from experiments.schemas import to_json

NAME_LENGTH = 200
_ROWS_AT_ONCE = 500
TAGGED = models.Q(tags__gt="")

if TYPE_CHECKING:
    _TextField = models.JSONField[Any, Any]
else:
    _TextField = models.TextField


class JSONText(_TextField):
    """JSON kept as text. Postgres's own type would reorder keys and refuse some labels."""

    def from_db_value(self, value: str | None, *_: object) -> Any:
        return None if value is None else json.loads(value)

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else to_json(value)

    def to_python(self, value: Any) -> Any:
        return json.loads(value) if isinstance(value, str) else value

    def value_to_string(self, obj: models.Model) -> str:
        return to_json(self.value_from_object(obj))


def one_line(text: str, length: int = NAME_LENGTH) -> str:
    """Fit users' text into a name column."""
    printable = "".join(letter if letter.isprintable() else " " for letter in text[: length + 1])
    return printable if len(printable) <= length else printable[: length - 1] + "…"


def in_chunks[Row](rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
    """Split a big write, pausing so that SQLite's other writers get a turn."""
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        if start:
            time.sleep(0.025)
        yield rows[start : start + _ROWS_AT_ONCE]


def tidy_tags(text: str) -> str:
    """Return comma-separated tags in their stored form."""
    return ", ".join(
        sorted({tag.strip().lower() for tag in text.replace("\0", "").split(",")} - {""})
    )


def with_tag(tag: str) -> models.Q:
    tag = tidy_tags(tag)
    around = models.Q(tags__startswith=f"{tag}, ") | models.Q(tags__endswith=f", {tag}")
    return TAGGED & (models.Q(tags=tag) | around | models.Q(tags__contains=f", {tag}, "))


def with_words(words: str, *fields: str) -> models.Q:
    """Match rows that have every word in one or another of the fields."""
    found = models.Q()
    for word in words.split()[:20]:
        found &= reduce(or_, (models.Q((f"{field}__icontains", word)) for field in fields))
    return found


class Owned(models.Model):
    """Something that belongs to a user. Views reach it only through `visible_to` or `owned_by`."""

    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, editable=False, related_name="+"
    )
    name = models.CharField(max_length=NAME_LENGTH)
    created = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        raise NotImplementedError

    def deletion_takes(self) -> str:
        """Say what else goes when this is deleted."""
        return ""

    @classmethod
    def owned_by(cls, user: Any) -> QuerySet[Self]:
        return cls._default_manager.filter(owner=user)

    @classmethod
    def visible_to(cls, user: Any) -> QuerySet[Self]:
        return cls.owned_by(user)

    @classmethod
    def find(cls, user: Any, pk: int, *, to_change: bool = False) -> Self:
        """Return one that `user` may see, or change. Others' and missing ones look alike."""
        allowed = cls.owned_by(user) if to_change else cls.visible_to(user)
        if found := allowed.filter(pk=pk).first():
            return found
        raise Http404(f"You have no {cls._meta.verbose_name} with the id {pk}.")


class Curatable(Owned):
    """Something that every user may see once it is marked as curated."""

    description = models.TextField(blank=True)
    curated = models.BooleanField(default=False, help_text="Every user can see and use it.")

    class Meta:
        abstract = True

    @classmethod
    def visible_to(cls, user: Any) -> QuerySet[Self]:
        return cls._default_manager.filter(models.Q(owner=user) | models.Q(curated=True))


class Shareable(Owned):
    """Something private until its owner shares it. Others can see and use it, not change it."""

    shared = models.BooleanField(default=False)

    class Meta:
        abstract = True

    @classmethod
    def visible_to(cls, user: Any) -> QuerySet[Self]:
        return cls._default_manager.filter(models.Q(owner=user) | models.Q(shared=True))

    def share(self, shared: bool) -> None:
        self.shared = shared
        self.save(update_fields=["shared"])
