"""How every computing command runs and ends."""

from collections.abc import Callable
from typing import Any

from inference.progress import Progress
from rankweb import terminal
from rankweb.commands import options
from rankweb.reports import Report, claim_folder

OPTIONS = [options.OUT, options.JSON]


def report(compute: Callable[[Progress], Report], values: dict[str, Any]) -> None:
    """Compute, then print and save as `OPTIONS` say."""
    if folder := values["out"]:
        claim_folder(folder)  # refuse now, and not after a long fit
    with terminal.progress_bar() as progress:
        found = compute(progress)
    if folder:
        found.save(folder)
    if values["as_json"]:
        terminal.print_json(found.result)
        return
    terminal.print_text(found.headline)
    terminal.print_text("")
    terminal.print_tables(table for table in found.tables if not table.folded)
    saved = f"Saved in {folder}." if folder else "--out FOLDER saves every table and chart."
    terminal.print_text(f"Computed in {found.result['seconds']:.3g} s. {saved}")
