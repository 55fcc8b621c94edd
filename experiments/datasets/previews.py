"""How a file would be read, worked out while the user waits. Nothing is stored."""

from dataclasses import dataclass, field
from typing import Any

from experiments import blobs
from experiments.datasets import services
from experiments.models import Chunk, Dataset
from inference.errors import InputError
from inference.formats import Question, ReadOptions, read_ends, read_file

END_BYTES = 2**19
"""Of a big file, this much from each end is read."""


@dataclass
class Preview:
    report: dict[str, Any] | None = None
    question: dict[str, Any] | None = None
    error: str = ""
    partial: bool = False
    """The file is big: the report, if there is one, is of its first and last lines."""
    attributes: list[str] = field(default_factory=list)

    @property
    def needs_lists(self) -> bool:
        return self.report is not None and not (self.report["lists"] or self.report["complete"])

    @property
    def settled(self) -> bool:
        return not (self.error or self.question or self.needs_lists)


def preview(
    content: bytes,
    name: str,
    options: ReadOptions,
    item_file: bytes | None = None,
    cut: bool = False,
) -> Preview:
    """Preview a file. If it is `cut`, the content is only the two ends of a big one."""
    partial = cut
    try:
        partial = cut or not services.is_quick(content)
        if partial:
            reading = read_ends(content[:END_BYTES], content[-END_BYTES:], name, options)
        else:
            reading = services.with_item_file(read_file(content, name, options), item_file)
    except Question as question:
        return Preview(question=services.question_data(question), partial=partial)
    except InputError as error:
        # A cut may pass for damage, so only a worker can judge a big file.
        return Preview(error="" if partial else str(error), partial=partial)
    return Preview(reading.report, partial=partial, attributes=list(reading.rankings.attributes))


def preview_again(dataset: Dataset, options: ReadOptions, item_file: bytes | None) -> Preview:
    """Preview a stored file. A question that a worker met stands until it is answered."""
    blob = services.original(dataset)
    chunks = list(blob.chunks.values_list("pk", flat=True))
    cut = (len(chunks) - 1) * blobs.CHUNK_BYTES > services.READ_AT_ONCE_BYTES
    ends = Chunk.objects.filter(pk__in=chunks[:1] + chunks[-2:] if cut else chunks)
    content = b"".join(bytes(chunk.data) for chunk in ends)
    found = preview(content, dataset.file_name, options, item_file, cut)
    asked = dataset.report.get("asks")
    if asked and not found.question and getattr(options, asked["option"]) in (None, []):
        found.question = asked
    return found
