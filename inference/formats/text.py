"""From a file to its text, and from raw text to labels."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from charset_normalizer import from_bytes

from inference.errors import InputError
from inference.formats.limits import check_size

Source = bytes | Path | str

# Among all code pages, a few accented names are too little to tell the right one by.
_USUAL_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_BREAKS = re.compile(r"\s*[\x00-\x1f\x7f\x85\u2028\u2029]+\s*")
_INVISIBLE = str.maketrans({"\u00a0": " ", "\u200b": None, "\ufeff": None})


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
    match = from_bytes(
        data,
        cp_isolation=[encoding] if encoding else _USUAL_ENCODINGS,
        threshold=10,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise InputError(
            f"The file is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. "
            "If it is text, name its encoding with the option encoding."
        )
    text = str(match).replace("\r\n", "\n").replace("\r", "\n")
    return text, match.encoding.replace("_", "-")


def clean(label: str) -> str:
    """Trim a label, put it on one line, and spell its accents in one way."""
    if label.isascii() and label.isprintable():
        return label.strip()
    return unicodedata.normalize("NFC", _BREAKS.sub(" ", label.translate(_INVISIBLE))).strip()


def distinct(labels: Iterable[str]) -> tuple[str, ...]:
    """Tell namesakes apart by their number, and give the nameless their number as a name."""
    names = [label or str(number) for number, label in enumerate(labels, 1)]
    while len(uses := Counter(names)) < len(names):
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
