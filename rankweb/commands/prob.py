"""`rankweb prob FILE`: the probability of one poset, or of each query in a file."""

import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import click

from experiments.inputs import parse_ranking
from experiments.kinds.base import Job, Result
from experiments.kinds.poset_probability import answer_of, kind
from experiments.schemas import from_json, validated
from inference.errors import InputError
from inference.formats import MAX_BYTES, read_poset
from inference.formats.text import decode, load
from inference.progress import Progress, portion
from rankweb import local, terminal
from rankweb.commands import options, reporting

_QUERY_SUFFIXES = (".jsonl", ".ndjson", ".json")
_START_UP_SECONDS = 0.05
"""Linking the kernels takes some milliseconds, so a first answer this quick is timed again."""
_ROW = "{:<14} {:>18} {:>6}  {:<16} {:>9}  {}"


def _prob(file: BinaryIO, reference: str | None, **values: Any) -> None:
    """Compute the probability that a random ranking keeps a poset, with no server and no store.

    FILE is one poset (lines of a > b > c, an edge list or an adjacency matrix), or holds a JSON
    query on each line. Options replace what the queries say. Give - for standard input.

    \b
    {"id": "q1", "m": 30, "phi": 0.5, "edges": [[4, 2], [2, 17]]}
    {"reference": ["tea", "coffee", "milk"], "phi": 0.8, "edges": [["milk", "tea"]]}
    """
    settings = options.given(kind.Params, values)
    if reference is not None:
        settings["reference"] = _read_reference(reference)
    content, name = load(file.read(MAX_BYTES + 1)), str(getattr(file, "name", ""))
    text = decode(content)[0]
    if name.lower().endswith(_QUERY_SUFFIXES) or text.lstrip().startswith("{"):
        if values["out"]:
            raise InputError("--out saves one poset's result. For queries, redirect --json.")
        sys.exit(0 if _answer_all(list(_queries(text)), settings, values["as_json"]) else 1)
    poset = read_poset(content, Path(name).name)
    if not settings.keys() & {"phi", "insertion"}:
        raise InputError("Give the spread with --phi, from near 0 (little) to 1 (uniform).")
    reporting.report(partial(local.compute, kind, {"edges": poset} | settings, None, None), values)


def _read_reference(text: str) -> list[str]:
    with suppress(OSError):  # typed items may be too long for a file's name
        if Path(text).exists():
            return parse_ranking(decode(load(Path(text)))[0])
    if len(items := parse_ranking(text)) == 1:
        raise InputError(f"--reference: there is no file {text!r}.")
    return items


def _queries(text: str) -> Iterator[tuple[int, str]]:
    """Yield each query's number and JSON. A file may also be one JSON document."""
    with suppress(ValueError, RecursionError):
        whole = json.loads(text)
        yield from enumerate(map(json.dumps, whole if isinstance(whole, list) else [whole]), 1)
        return
    yield from ((at, line) for at, line in enumerate(text.split("\n"), 1) if line.strip())


def _answer_all(queries: list[tuple[int, str]], settings: dict[str, Any], as_json: bool) -> bool:
    """Print each answer as soon as it is known, and return whether there was no error."""
    if not queries:
        raise InputError("The file holds no query.")
    if not as_json:
        headings = "Query", "Log probability", "Width", "Method", "Seconds", "Probability"
        terminal.print_text(_ROW.format(*headings))
    failed = False
    for index, (number, line) in enumerate(queries):
        with terminal.progress_bar() as bar:
            progress = portion(bar, index / len(queries), (index + 1) / len(queries))
            result = _answer(number, line, settings, progress)
            if index == 0 and result.get("seconds", 1) < _START_UP_SECONDS:
                result = _answer(number, line, settings, progress)
        failed |= "error" in result
        if as_json:
            terminal.print_json(result)
        else:
            terminal.print_text(_row(number, result))
    return not failed


def _answer(number: int, line: str, settings: dict[str, Any], progress: Progress) -> Result:
    try:
        query = from_json(line, f"Line {number}")
    except InputError as error:
        return {"id": None, "error": str(error)}
    if not isinstance(query, dict):
        return {"id": None, "error": f"Line {number} is not a query, which is a JSON object."}
    name = query.pop("id", None)
    if settings.keys() & {"phi", "insertion"}:
        query |= {"phi": None, "insertion": None}
    try:
        params = validated(kind.Params, query | settings)
        return kind.run(params, Job(progress, params.threads)).result | {"id": name}
    except InputError as error:
        return {"id": name, "error": str(error)}


def _row(number: int, result: Result) -> str:
    name = f"line {number}" if result["id"] is None else str(result["id"])
    if "error" in result:
        return f"{name:<14} Error: {result['error']}"
    answer = answer_of(result)
    log = "-inf" if answer.log_probability is None else f"{answer.log_probability:.12g}"
    count = (
        f" ({answer.linear_extensions_text} linear extensions)" if answer.linear_extensions else ""
    )
    return _ROW.format(
        name, log, answer.cover_width, answer.method, f"{answer.seconds:.4f}", answer.text + count
    )


command = click.Command(
    "prob",
    callback=_prob,
    help=_prob.__doc__,
    params=[
        click.Argument(["file"], type=click.File("rb")),
        click.Option(
            ["--reference"],
            help="The reference ranking: a file with an item on each line, or a,b,c. "
            "[default: the poset's items in order of first appearance]",
        ),
        *options.options_of(kind.Params),
        click.Option(["--memory-limit"], help="Such as 2GB.  [default: 75% of what is free]"),
        *reporting.OPTIONS,
    ],
)
