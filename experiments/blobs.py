"""Writing and reading big values."""

import errno
import io
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO, Any

import numpy as np
from django.db import Error as StoreError
from django.db import connection
from django.db.models import QuerySet
from numpy.typing import NDArray

from experiments.models import Blob, Chunk

CHUNK_BYTES = 2**21
RESERVE_BYTES = 2**25
_SUFFIX = ".npy"


def write(name: str, source: IO[bytes], uploader: Any = None) -> Blob:
    """Store a stream as a loose blob. Call it outside a transaction."""
    with _all_or_none() as written:
        written.append(blob := Blob.objects.create(name=name, uploader=uploader))
        while data := source.read(CHUNK_BYTES):
            _keep_reserve()
            Chunk.objects.create(blob=blob, data=data)
    return blob


def _keep_reserve() -> None:
    """On a disk with no room at all, SQLite could not even record that a run has failed."""
    store = connection.settings_dict["NAME"]
    if connection.vendor == "sqlite" and shutil.disk_usage(store).free < RESERVE_BYTES:
        raise OSError(errno.ENOSPC, "The store's disk is full")


@contextmanager
def _all_or_none() -> Iterator[list[Blob]]:
    """If the disk fills up, give back now what was written, instead of at a later sweep."""
    written: list[Blob] = []
    try:
        yield written
    except StoreError, OSError:
        with suppress(StoreError):
            Blob.objects.filter(pk__in=[blob.pk for blob in written]).delete()
        raise


def stream(blob: Blob) -> Iterator[bytes]:
    for pk in list(blob.chunks.values_list("pk", flat=True)):
        yield bytes(Chunk.objects.get(pk=pk).data)


def read(blob: Blob) -> bytes:
    return b"".join(stream(blob))


def attach(blobs: Iterable[Blob], **holder: Any) -> None:
    """Give loose blobs to a `dataset` or a `run`."""
    Blob.objects.filter(pk__in=[blob.pk for blob in blobs]).update(**holder)


def write_arrays(arrays: Mapping[str, NDArray[Any]]) -> list[Blob]:
    """Store each array as a loose blob in numpy's own format."""
    with _all_or_none() as written:
        for name, array in arrays.items():
            buffer = io.BytesIO()
            np.save(buffer, array, allow_pickle=False)
            buffer.seek(0)
            written.append(write(name + _SUFFIX, buffer))
    return written


class StoredArrays(Mapping[str, NDArray[Any]]):
    """The arrays among a dataset's or a run's blobs, each loaded when first asked for."""

    def __init__(self, blobs: QuerySet[Blob]) -> None:
        arrays = blobs.filter(name__endswith=_SUFFIX).order_by("pk")
        self._blobs = {blob.name.removesuffix(_SUFFIX): blob for blob in arrays}
        self._loaded: dict[str, NDArray[Any]] = {}

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._loaded:
            self._loaded[name] = np.load(io.BytesIO(read(self._blobs[name])), allow_pickle=False)
        return self._loaded[name]

    def __contains__(self, name: object) -> bool:
        return name in self._blobs

    def __iter__(self) -> Iterator[str]:
        return iter(self._blobs)

    def __len__(self) -> int:
        return len(self._blobs)
