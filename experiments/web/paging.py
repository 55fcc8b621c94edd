"""Pages of a list, for pages and the API. Nothing is counted, so a long list costs no more."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, Schema

from experiments.schemas import validated


class Paging(Schema):
    page: int = Field(1, ge=1, le=10**9)
    per_page: int = Field(50, ge=1, le=1000)


class PageOut[Row](Schema):
    items: list[Row]
    next_page: int | None


@dataclass(frozen=True)
class Page:
    items: list[Any]
    number: int
    next_page: int | None


def page_of(rows: QuerySet[Any], paging: Paging) -> Page:
    start = (paging.page - 1) * paging.per_page
    items = list(rows[start : start + paging.per_page + 1])
    more = len(items) > paging.per_page
    return Page(items[: paging.per_page], paging.page, paging.page + 1 if more else None)


def from_address[Search: Schema](request: HttpRequest, schema: type[Search]) -> Search:
    """Read a list's settings from the page's address. A blank one is unset."""
    return validated(schema, {name: text for name, text in request.GET.items() if text})


def requested_page(request: HttpRequest, rows: QuerySet[Any]) -> Page:
    return page_of(rows, from_address(request, Paging))
