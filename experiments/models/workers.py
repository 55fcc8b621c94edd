"""Workers, and the embedded broker's messages to them."""

import secrets
import socket
from datetime import timedelta
from typing import Self

from django.db import models
from django.db.models import QuerySet
from django.db.models.functions import Now

SILENCE = timedelta(seconds=15)


class Worker(models.Model):
    """One Celery worker, with its budget."""

    name = models.CharField(primary_key=True, max_length=100)
    cores = models.PositiveIntegerField()
    memory = models.PositiveBigIntegerField()
    seen = models.DateTimeField()

    def __str__(self) -> str:
        return self.name

    @classmethod
    def describe(cls, cores: int, memory: int) -> Self:
        """Return a new, unsaved worker on this machine."""
        name = f"rankweb-{secrets.token_hex(4)}@{socket.gethostname()[:80]}"
        return cls(name=name, cores=cores, memory=memory)

    @classmethod
    def alive(cls) -> QuerySet[Worker]:
        return cls._default_manager.filter(seen__gt=Now() - SILENCE)


class Message(models.Model):
    queue = models.CharField(max_length=100, db_index=True)
    payload = models.TextField()

    def __str__(self) -> str:
        return f"message to {self.queue}"
