"""What every response passes through."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from inference.errors import InputError

View = Callable[[HttpRequest], HttpResponse]

# Plotly writes inline styles, and draws heat maps and exports through data and blob addresses.
POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "base-uri 'none'; form-action 'self'"
)


def content_security_policy(get_response: View) -> View:
    """Keep pages from loading anything from other hosts."""

    def add_policy(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response["Content-Security-Policy"] = POLICY
        return response

    return add_policy


class ExplainInputErrors(MiddlewareMixin):
    """Show bad input that no form caught, such as a mistyped address, as a message."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, InputError):
            return None
        context = {"heading": "That cannot be done", "problem": str(error)}
        return render(request, "problem.html", context, status=400)
