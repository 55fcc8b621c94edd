"""Answers to a page that asks again and again whether its work is done."""

from django.http import HttpResponse


def reload_page() -> HttpResponse:
    return HttpResponse(headers={"HX-Refresh": "true"})
