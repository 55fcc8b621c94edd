"""Secrets that stand for a user. Only their hashes are stored."""

from django.conf import settings
from django.db import models
from django.utils import timezone


class Key(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        abstract = True


class SignInKey(Key):
    """The secret in a one-time sign-in link."""

    def __str__(self) -> str:
        return f"sign-in link for {self.user}"


class ApiToken(Key):
    name = models.CharField(max_length=200)

    def __str__(self) -> str:
        return self.name
