"""Every choice in reading a file. The commands, the API and the upload form are built from it."""

from typing import Literal

from inference.formats.base_options import CHOICES, BaseOptions, choice
from inference.formats.readers import FORMATS
from inference.formats.tables.layouts import LAYOUTS

MEANINGS = CHOICES | {
    "format": {name: found.title for name, found in FORMATS.items()} | {"table": "A table"},
    "layout": {name: found.meaning for name, found in LAYOUTS.items()},
}
"""What each value means, for the options that offer a choice."""


class ReadOptions(BaseOptions):
    """How to read a file. What is left unset is taken from the file, or asked for."""

    format: Literal[*MEANINGS["format"]] | None = choice("Format", MEANINGS["format"])  # type: ignore[valid-type]
    layout: Literal[*MEANINGS["layout"]] | None = choice("Layout", MEANINGS["layout"])  # type: ignore[valid-type]
