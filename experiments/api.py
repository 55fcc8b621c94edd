"""The JSON API: its routers, and how it answers errors."""

from importlib.metadata import version
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError
from ninja.parser import Parser
from ninja.renderers import BaseRenderer
from ninja.security import django_auth

from experiments.accounts.access import BearerToken
from experiments.schemas import SettingsError, from_json, to_json
from inference.errors import InputError


class _Renderer(BaseRenderer):
    media_type = "application/json"

    def render(self, request: HttpRequest, data: Any, *, response_status: int) -> str:
        return to_json(data)


class _Parser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        return from_json(request.body)


api = NinjaAPI(
    title="rankweb",
    version=version("rankweb"),
    description='Every error is `{"error": "..."}` with a 4xx status.',
    urls_namespace="api",
    auth=[BearerToken(), django_auth],
    parser=_Parser(),
    renderer=_Renderer(),
)
api.add_router("/datasets", "experiments.datasets.api.router")
api.add_router("/experiments", "experiments.studies.api.router")
api.add_router("/posets", "experiments.library.api.posets")
api.add_router("/references", "experiments.library.api.references")
api.add_router("/runs", "experiments.runs.api.router")
api.add_router("/tokens", "experiments.accounts.api.router")


@api.exception_handler(InputError)
@api.exception_handler(Http404)
@api.exception_handler(HttpError)
@api.exception_handler(ValidationError)
def _refuse(request: HttpRequest, error: Any) -> HttpResponse:
    status = 404 if isinstance(error, Http404) else getattr(error, "status_code", 400)
    if isinstance(error, ValidationError):  # its locations begin with where in the request
        error = SettingsError(item | {"loc": item["loc"][-1:]} for item in error.errors)
    return api.create_response(request, {"error": str(error)}, status=status)
