"""Storing uploads, and loading their rankings."""

import hashlib
import io
from contextlib import suppress
from functools import partial
from typing import Any

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from experiments import blobs
from experiments.models import Blob, Dataset, Run
from experiments.models.base import one_line
from experiments.models.runs import IMPORT
from experiments.queueing import queue
from inference.errors import InputError
from inference.formats import Question, Reading, ReadOptions, add_attributes, read_file, summarise
from inference.formats.limits import check_size
from inference.formats.summary import attributes_of
from inference.formats.tables.workbook import unpacked_size
from inference.rankings import Rankings

ORIGINAL = "original"
ITEM_FILE = "items"
READ_AT_ONCE_BYTES = 5 * 2**20
"""About a second's work. A worker reads anything bigger."""


class ItemFileError(InputError):
    """The rankings were read, but the item file does not fit them."""


def content_of(file: UploadedFile[bytes]) -> bytes:
    check_size(file.size or 0, "bytes")
    file.seek(0)
    return file.read()


def is_quick(content: bytes) -> bool:
    """Tell whether a file may be read while a request waits."""
    size = unpacked_size(content)
    check_size(size, "bytes once unpacked")
    return len(content) <= READ_AT_ONCE_BYTES and size <= 3 * READ_AT_ONCE_BYTES


def with_item_file(reading: Reading, item_file: bytes | None) -> Reading:
    if item_file is None:
        return reading
    try:
        rankings, notes = add_attributes(reading.rankings, item_file)
    except InputError as error:
        raise ItemFileError(f"The item file cannot be used. {error}") from error
    return Reading(rankings, reading.report | {"item_notes": notes})


def create_dataset(
    owner: User | None,
    content: bytes,
    file_name: str,
    options: ReadOptions,
    name: str = "",
    item_file: bytes | None = None,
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
    if is_quick(content):
        reading = with_item_file(read_file(content, file_name, options), item_file)
        for field, value in _fields(reading).items():
            setattr(dataset, field, value)
        written = blobs.write_arrays(reading.rankings.to_arrays())
    written.append(blobs.write(ORIGINAL, io.BytesIO(content)))
    if item_file is not None:
        written.append(blobs.write(ITEM_FILE, io.BytesIO(item_file)))
    with transaction.atomic():
        dataset.save()
        blobs.attach(written, dataset=dataset)
        if not dataset.ready:
            queue.enqueue([Run(owner=owner, kind=IMPORT, dataset=dataset, threads=1, params={})])
    return dataset


def read_again(
    dataset: Dataset, options: ReadOptions, name: str = "", item_file: bytes | None = None
) -> Dataset:
    """Make a new dataset of the same file. The old one stays, since runs may rest on it."""
    content = blobs.read(original(dataset))
    create = partial(
        create_dataset, dataset.owner, content, dataset.file_name, options, name or dataset.name
    )
    if item_file is None:
        # Read another way, the file may have other items, which the old item file does not fit.
        with suppress(ItemFileError):
            return create(stored_item_file(dataset))
    return create(item_file)


def import_dataset(dataset: Dataset) -> None:
    """Read a stored upload, on a worker. Doing it twice changes nothing."""
    unread = Dataset.objects.filter(pk=dataset.pk, ready=False)
    try:
        reading = read_file(
            blobs.read(original(dataset)), dataset.file_name, ReadOptions(**dataset.options)
        )
    except Question as question:  # the file stays, so that the answer needs no second upload
        unread.update(error=str(question), report={"asks": question_data(question)})
        return
    except InputError:  # a damaged file is not kept
        dataset.blobs.filter(dataset__ready=False).delete()
        raise
    try:
        reading = with_item_file(reading, stored_item_file(dataset))
    except ItemFileError as error:
        reading.report["item_notes"] = [str(error)]
    fields = _fields(reading)
    written = blobs.write_arrays(reading.rankings.to_arrays())
    with transaction.atomic():
        if unread.update(**fields):
            blobs.attach(written, dataset=dataset)


def question_data(question: Question) -> dict[str, Any]:
    return {"text": question.text, "option": question.option, "choices": question.choices}


def _fields(reading: Reading) -> dict[str, Any]:
    rankings = reading.rankings
    return {
        "ready": True,
        "lists": rankings.lists or "",
        "complete": rankings.complete,
        "ranking_count": rankings.total,
        "item_count": len(rankings.items),
        "report": reading.report | {"summary": summarise(rankings)},
    }


def set_item_file(dataset: Dataset, item_file: bytes) -> None:
    """Give the items names and attributes, in place of any earlier ones. Later runs show them."""
    reading = with_item_file(Reading(load_rankings(dataset), dataset.report), item_file)
    rankings, summary = reading.rankings, reading.report["summary"]
    summary["attributes"] = attributes_of(rankings, summary["items"])
    dataset.report = reading.report
    written = blobs.write_arrays({"facts": rankings.to_arrays()["facts"]})
    written.append(blobs.write(ITEM_FILE, io.BytesIO(item_file)))
    with transaction.atomic():
        dataset.save(update_fields=["report"])
        dataset.blobs.filter(name__in=[blob.name for blob in written]).delete()
        blobs.attach(written, dataset=dataset)


def stored_item_file(dataset: Dataset) -> bytes | None:
    blob = dataset.blobs.filter(name=ITEM_FILE).first()
    return blobs.read(blob) if blob else None


def original(dataset: Dataset) -> Blob:
    if blob := dataset.blobs.filter(name=ORIGINAL).first():
        return blob
    raise InputError("The file could not be read, so it was not kept. Mend it and upload it again.")


def check_usable(dataset: Dataset) -> None:
    """Refuse a dataset on which no model can be fitted. One that is being read may wait."""
    if dataset.error:
        raise InputError(f"The dataset could not be read: {dataset.error}")
    if dataset.needs_lists:
        raise InputError(
            "Some of the dataset's lists leave items out, and nobody has said what that means. "
            "Read it again with `lists` set to top, subset or open."
        )


def check_read(dataset: Dataset) -> None:
    if not dataset.ready:
        check_usable(dataset)
        raise InputError("The dataset is still being read.")


def load_rankings(dataset: Dataset) -> Rankings:
    check_read(dataset)
    return Rankings.from_arrays(blobs.StoredArrays(dataset.blobs.all()))
