"""Text formats with a syntax of their own. A module here that has a `FORMAT` is one."""

from inference.formats.discovery import discover
from inference.formats.readers.base import Format

FORMATS: dict[str, Format] = discover(__name__, "FORMAT")
