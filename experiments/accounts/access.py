"""Who may reach a route at all. Everything needs sign-in unless it says otherwise."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from ninja.security import HttpBearer

from experiments.accounts.keys import token_user

_API_DOCS = "openapi-view"


class BearerToken(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := token_user(token):
            request.user = user
        return user


class SignInRequired(LoginRequiredMiddleware):
    """Pages send a stranger to sign in. The API also takes a token, and answers 401."""

    def process_view(
        self,
        request: HttpRequest,
        view_func: Callable[..., HttpResponseBase],
        view_args: tuple[Any, ...],
        view_kwargs: dict[Any, Any],
    ) -> HttpResponseBase | None:
        route = request.resolver_match
        if not route or route.namespace != "api" or route.url_name == _API_DOCS:
            return super().process_view(request, view_func, view_args, view_kwargs)
        if request.user.is_authenticated or BearerToken()(request):
            return None
        message = "Send `Authorization: Bearer TOKEN` with a token from `rankweb token`."
        return JsonResponse({"error": message}, status=401, headers={"WWW-Authenticate": "Bearer"})


def user_of(request: HttpRequest) -> User:
    assert isinstance(request.user, User)
    return request.user
