"""Compile the kernels of every kind of run before anyone waits for them.

A worker starts this beside itself, at the lowest priority. It ends at once if all is compiled.
"""

import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import inference
import rankweb
from inference.compiled import cache_folder
lazy from experiments.drinks import EXAMPLE_FILE, example_content
lazy from experiments.kinds import all_kinds, askable_kinds


def run_examples() -> Iterator[rankweb.Report]:
    """Run each kind's example in menu order, putting each question to each fit at once."""
    rankings = inference.read_file(example_content(), EXAMPLE_FILE).rankings
    kinds = all_kinds().values()
    for kind in (kind for kind in kinds if not kind.takes_fit):
        report = rankweb.analyse(
            kind.name, rankings if kind.takes_dataset else None, **kind.example
        )
        yield report
        if kind.name in askable_kinds():
            questions = (question for question in kinds if question.takes_fit)
            yield from (rankweb.analyse(each.name, report, **each.example) for each in questions)


def _done_mark() -> Path:
    """Return a file's name that changes with whatever makes Numba compile again."""
    sources = sorted(Path(inference.__file__).parent.rglob("*.py"))
    stamps = [(source, source.stat().st_mtime) for source in sources]
    digest = hashlib.sha256(repr((sys.version, version("numba"), stamps)).encode())
    return cache_folder() / f"compiled-{digest.hexdigest()[:16]}"


def main() -> None:
    mark = _done_mark()
    if mark.exists() or not os.access(mark.parent, os.W_OK):
        return
    for _ in run_examples():
        pass
    with suppress(OSError):
        mark.touch()


if __name__ == "__main__":
    main()
