"""Reading a ranking file of any format."""

from dataclasses import dataclass
from typing import Any

from inference.formats.marks import repair
from inference.formats.options import ReadOptions
from inference.formats.preflib import read_preflib
from inference.formats.text import Source, decode, load
from inference.rankings import Rankings


@dataclass(frozen=True)
class Reading:
    """Rankings, with a JSON-ready report of how the file was understood and repaired."""

    rankings: Rankings
    report: dict[str, Any]


def read_file(source: Source, name: str = "", options: ReadOptions | None = None) -> Reading:
    """Read the bytes given, or the file at a path. `name` is the file's name, if it has one."""
    options = options or ReadOptions()
    text, encoding = decode(load(source), options.encoding)
    marks = read_preflib(text)
    rankings, repairs = repair(marks, options)
    report = marks.details | {"encoding": encoding, "repairs": repairs, "notes": marks.notes}
    return Reading(rankings, report)


def read_rankings(source: Source, **options: Any) -> Rankings:
    """Read a file's rankings. The options are the fields of `ReadOptions`."""
    return read_file(source, options=ReadOptions(**options)).rankings
