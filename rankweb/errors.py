"""Answers for requests that cannot be served, as a page or as JSON."""

import errno
import sys

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

from inference.errors import InputError


def _answer(request: HttpRequest, status: int, heading: str, problem: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"error": problem}, status=status)
    context = {"heading": heading, "problem": problem, "csrf_token": ""}
    # Showing who is signed in needs the store, which a failure may have taken away.
    page = render_to_string("problem.html", context, request if status < 500 else None)
    return HttpResponse(page, status=status)


class ExplainInputErrors(MiddlewareMixin):
    """Show bad input that no form caught, such as a mistyped address, as a message."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, InputError):
            return _answer(request, 400, "That cannot be done", str(error))
        return None


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    problem = "There is nothing at this address. It may be deleted, or belong to someone else."
    return _answer(request, 404, "Nothing is here", problem)


def failed(request: HttpRequest) -> HttpResponse:
    error = sys.exception()
    if getattr(error, "errno", None) == errno.ENOSPC or _is_full(error):
        problem = "The server's disk is full, so this was not stored. Nothing else is affected."
        return _answer(request, 507, "The disk is full", problem)
    if isinstance(error, OperationalError | InterfaceError):
        problem = "The store cannot be reached. Try again in a moment."
        return _answer(request, 503, "The store is away", problem)
    problem = "What you had stored is unchanged. The server's log has the details."
    return _answer(request, 500, "Something went wrong", problem)


def _is_full(error: BaseException | None) -> bool:
    cause = error and error.__cause__
    sqlite, postgres = getattr(cause, "sqlite_errorname", ""), getattr(cause, "sqlstate", "")
    return sqlite == "SQLITE_FULL" or postgres == "53100"
