"""What a format provides, and what it is given."""

from collections.abc import Callable
from dataclasses import dataclass

from inference.formats.base_options import BaseOptions
from inference.formats.marks import Marks


@dataclass(frozen=True)
class Glimpse:
    """What there is to tell a file's format by."""

    start: str
    """The first lines, below any title."""
    text: str
    named: str | None
    """The format that the file's extension stands for."""


@dataclass(frozen=True)
class Format:
    """A text format. Its module's name is its value of the option `format`."""

    title: str
    suffixes: tuple[str, ...]
    order: int
    """Of two formats that recognise a file, the lower reads it."""
    recognises: Callable[[Glimpse], bool]
    read: Callable[[str, BaseOptions, bool], Marks]
    """Takes the text, the options, and whether it is the whole file or only its two ends."""
