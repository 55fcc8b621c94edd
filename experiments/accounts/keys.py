"""One-time sign-in links and API tokens."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.shortcuts import get_object_or_404
from django.utils import timezone

from experiments.models import ApiToken, SignInKey
from experiments.models.base import one_line
from inference.errors import InputError

LINK_LIFETIME = timedelta(days=1)


def _digest(secret: str) -> str:
    """A fast hash is enough: the secrets are random and long."""
    return hashlib.sha256(secret.encode()).hexdigest()


def find_user(username: str | None) -> User:
    """Return the active user of that name or, with no name, the first administrator."""
    wanted = {"username": username} if username else {"is_superuser": True}
    if user := User.objects.filter(is_active=True, **wanted).order_by("pk").first():
        return user
    raise InputError(f"There is no active {f'user {username!r}' if username else 'administrator'}.")


def new_sign_in_key(user: User) -> str:
    SignInKey.objects.filter(created__lt=timezone.now() - LINK_LIFETIME).delete()
    secret = secrets.token_urlsafe(32)
    SignInKey.objects.create(user=user, digest=_digest(secret))
    return secret


def spend_sign_in_key(secret: str) -> User | None:
    """Return whom the key is for, unless it is unknown, old or spent."""
    fresh = SignInKey.objects.filter(created__gt=timezone.now() - LINK_LIFETIME)
    key = fresh.filter(digest=_digest(secret), user__is_active=True).select_related("user").first()
    return key.user if key and key.delete()[0] else None


def new_api_token(user: User, name: str) -> str:
    secret = f"rw_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user=user, name=one_line(name), digest=_digest(secret))
    return secret


def token_user(secret: str) -> User | None:
    tokens = ApiToken.objects.filter(digest=_digest(secret), user__is_active=True)
    token = tokens.select_related("user").first()
    return token.user if token else None


def revoke_api_token(user: User, pk: int) -> None:
    get_object_or_404(ApiToken, user=user, pk=pk).delete()
