"""How every computing command runs and ends."""

from collections.abc import Callable
from typing import Any

from inference.errors import InputError
from inference.progress import Progress
from rankweb import terminal
from rankweb.commands import options
from rankweb.reports import Report, check_is_new

OPTIONS = [options.OUT, options.JSON]


def report(compute: Callable[[Progress], Report], values: dict[str, Any]) -> None:
    """Compute, then print and save as `OPTIONS` say."""
    if folder := values["out"]:
        check_is_new(folder)  # refuse now, and not after a long fit
    with terminal.progress_bar() as progress:
        found = compute(progress)
    if folder:
        found.save(folder)
    if values["as_json"]:
        terminal.print_json(found.result)
    else:
        _print(found, f"Saved in {folder}." if folder else "--out FOLDER saves tables and charts.")
    if failures := found.result.get("failures"):
        raise InputError(" ".join(failures[:5]))


def _print(found: Report, saved: str) -> None:
    for line in [*filter(None, [found.headline, found.verdict]), ""]:
        terminal.print_text(line)
    terminal.print_tables(table for table in found.tables if not table.folded)
    terminal.print_text(f"Computed in {found.result['seconds']:.3g} s. {saved}")
