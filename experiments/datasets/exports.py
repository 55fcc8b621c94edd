"""A dataset as a file to save."""

from pathlib import Path
from typing import Any, Literal

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from experiments import blobs
from experiments.datasets.services import load_rankings, original
from experiments.models import Dataset
from inference.formats import csv_pieces, preflib_pieces, preflib_type

Export = Literal["csv", "preflib", "original"]


def export(user: Any, pk: int, form: Export) -> StreamingHttpResponse:
    """The original is for its owner alone: its other columns may say who answered."""
    dataset = Dataset.find(user, pk, to_change=form == "original")
    if form == "original":
        return _attachment(blobs.stream(original(dataset)), dataset.file_name or "original")
    rankings = load_rankings(dataset)
    stem = dataset.name.removesuffix(Path(dataset.file_name).suffix)
    stem = slugify(stem, allow_unicode=True)[:100] or "rankings"
    if form == "csv":
        return _attachment(csv_pieces(rankings), f"{stem}.csv")
    return _attachment(preflib_pieces(rankings, stem), f"{stem}.{preflib_type(rankings)}")


def _attachment(pieces: Any, name: str) -> StreamingHttpResponse:
    response = StreamingHttpResponse(pieces, content_type="application/octet-stream")
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    return response
