"""From a file to its text, and from raw text to labels."""

import io
import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import compress
from pathlib import Path

lazy from bs4.dammit import UnicodeDammit

from inference.errors import InputError
from inference.formats.limits import check_size

Source = bytes | Path | str

_ENCODINGS = ("utf-8", "windows-1252")
"""For files with no byte-order mark. Statistical detectors misread short lists of names."""
_BREAKS = re.compile(r"[\x00-\x1f\x7f\x85\u2028\u2029]")
_PUNCTUATION = re.compile(rb"[.,-](?!\d)")
_INVISIBLE = str.maketrans({"\u00a0": " ", "\u200b": None, "\ufeff": None})

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # its warning becomes our error


def load(source: Source) -> bytes:
    """Return the bytes given, or those of the file at a path."""
    if isinstance(source, bytes):
        check_size(len(source), "bytes")
        return source
    try:
        check_size(Path(source).stat().st_size, "bytes")
        return Path(source).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror}.") from error


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """Return the text, with plain line ends, and the name of its encoding."""
    found = UnicodeDammit(data, [encoding] if encoding else [], user_encodings=_ENCODINGS)
    text = (found.unicode_markup or "").replace("\r\n", "\n").replace("\r", "\n")
    if not text or text.isspace():
        raise InputError("The file is empty.")
    if found.contains_replacement_characters or "\0" in text:
        line = text.count("\n", 0, text.find("\0" if "\0" in text else "\ufffd")) + 1
        raise damaged(line, "this is not text. The file is damaged, or needs the option encoding")
    if encoding and found.original_encoding != encoding.lower():
        raise InputError(f"The file is not text in the encoding {quoted(encoding)}.")
    return text, str(found.original_encoding)


def clean(label: str) -> str:
    """Trim a label, put it on one line, and spell its accents in one way."""
    if label.isprintable():
        return unicodedata.normalize("NFC", label).strip()
    lines = map(str.strip, _BREAKS.split(label.translate(_INVISIBLE)))
    return unicodedata.normalize("NFC", " ".join(filter(None, lines)))


def clean_all(labels: list[str]) -> list[str]:
    """Clean many labels, of which most files have none that needs more than trimming."""
    joined = " ".join(labels)
    plain = joined.isprintable() and unicodedata.is_normalized("NFC", joined)
    return list(map(str.strip if plain else clean, labels))


def distinct(labels: Iterable[str]) -> tuple[str, ...]:
    """Tell namesakes apart by their number, and give the nameless their number as a name."""
    names = [label or str(number) for number, label in enumerate(labels, 1)]
    while len(set(names)) < len(names):
        uses = Counter(names)
        names = [
            name if uses[name] == 1 else f"{name} ({number})"
            for number, name in enumerate(names, 1)
        ]
    return tuple(names)


def quoted(text: str) -> str:
    """Quote a piece of the user's file for a message."""
    text = clean(text[:200])
    return f'"{text[:57]}..."' if len(text) > 60 else f'"{text}"'


def damaged(line: int, cause: str) -> InputError:
    """Return the error for a fault on one line."""
    return InputError(f"Line {line}: {cause}.")


def last_line(text: str) -> int:
    """Return the number of the last line that holds anything."""
    return text.rstrip().count("\n") + 1


def lines_of(text: str) -> Iterator[str]:
    """Yield the lines with their ends, without holding them all."""
    return io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline="\n")


def near_duplicates(labels: Iterable[str]) -> list[str]:
    """Return notes on labels that differ only in letter case, spaces or punctuation."""
    labels = list(labels)
    plain = unicodedata.normalize("NFKC", "\n".join(labels)).casefold().replace("\u2019", "")
    keys = _PUNCTUATION.sub(b"", plain.encode().translate(None, b" '\"_")).split(b"\n")
    if len(set(keys)) == len(keys):
        return []
    shared = [key for key, uses in Counter(keys).items() if uses > 1][:10]
    spellings: dict[bytes, list[str]] = {key: [] for key in shared}
    for key, label in compress(zip(keys, labels, strict=True), map(spellings.__contains__, keys)):
        spellings[key].append(label)
    return [
        f"{' and '.join(map(quoted, alike[:4]))} are spelled almost alike, and were kept apart."
        for alike in spellings.values()
    ]
