"""Storing uploads, and loading their rankings."""

import hashlib
import io
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from experiments import blobs
from experiments.models import Blob, Dataset, Run
from experiments.models.base import one_line
from experiments.models.runs import IMPORT
from experiments.running import queue
from inference.errors import InputError
from inference.formats import Reading, ReadOptions, read_file
from inference.rankings import Rankings

ORIGINAL = "original"
READ_AT_ONCE_BYTES = 2 * 2**20


def create_dataset(
    owner: User | None, content: bytes, file_name: str, options: ReadOptions, name: str = ""
) -> Dataset:
    """Store an upload. A small file is read, or refused, now; a worker reads a big one."""
    dataset = Dataset(
        owner=owner,
        name=one_line(name or file_name),
        file_name=one_line(file_name, 255),
        sha256=hashlib.sha256(content).hexdigest(),
        options=options.model_dump(exclude_defaults=True),
    )
    written = []
    if len(content) <= READ_AT_ONCE_BYTES:
        reading = read_file(content, file_name, options)
        written = blobs.write_arrays(reading.rankings.to_arrays())
        for field, value in _summary(reading).items():
            setattr(dataset, field, value)
    written.append(blobs.write(ORIGINAL, io.BytesIO(content)))
    with transaction.atomic():
        dataset.save()
        blobs.attach(written, dataset=dataset)
        if not dataset.ready:
            queue.enqueue([Run(owner=owner, kind=IMPORT, dataset=dataset, threads=1, params={})])
    return dataset


def import_dataset(dataset: Dataset) -> None:
    """Read a stored upload, on a worker. Doing it twice changes nothing."""
    content = blobs.read(original(dataset))
    reading = read_file(content, dataset.file_name, ReadOptions(**dataset.options))
    written = blobs.write_arrays(reading.rankings.to_arrays())
    with transaction.atomic():
        if Dataset.objects.filter(pk=dataset.pk, ready=False).update(**_summary(reading)):
            blobs.attach(written, dataset=dataset)


def _summary(reading: Reading) -> dict[str, Any]:
    rankings = reading.rankings
    return {
        "ready": True,
        "lists": rankings.lists or "",
        "complete": rankings.complete,
        "ranking_count": rankings.total,
        "item_count": len(rankings.items),
        "report": reading.report,
    }


def original(dataset: Dataset) -> Blob:
    return dataset.blobs.get(name=ORIGINAL)


def check_usable(dataset: Dataset) -> None:
    """Refuse a dataset on which no model can be fitted. One that is being read may wait."""
    if dataset.error:
        raise InputError(f"The dataset could not be read: {dataset.error}")
    if dataset.ready and not (dataset.lists or dataset.complete):
        raise InputError(
            "Some of the dataset's lists leave items out, and nobody has said what that means. "
            "Read it again with `lists` set to top, subset or open."
        )


def load_rankings(dataset: Dataset) -> Rankings:
    if not dataset.ready:
        check_usable(dataset)
        raise InputError("The dataset is still being read.")
    return Rankings.from_arrays(blobs.StoredArrays(dataset.blobs.all()))
