"""`rankweb inspect FILE`: how a file of rankings is understood, and what it holds."""

from pathlib import Path
from typing import Any

import click

from experiments.datasets.figures import items_table, reading_facts, repair_sentences
from inference.formats import ReadOptions, summarise, write_rankings
from rankweb import terminal
from rankweb.commands import options


def _inspect(file: Path, export: Path | None, as_json: bool, **values: Any) -> None:
    reading = options.read(file, values)
    rankings, report = reading.rankings, reading.report
    if export:
        if export.exists():
            raise click.ClickException(f"{export} exists already. Choose another name.")
        write_rankings(rankings, export)
    if as_json:
        found = {"items": rankings.items, "first_choices": rankings.first_choices()}
        terminal.print_json(found | report | {"attributes": rankings.attributes})
        return
    _print_report(report, options.read_options(values))
    terminal.print_tables([items_table(summarise(rankings))])


def _print_report(report: dict[str, Any], how: ReadOptions) -> None:
    empty = f", and {report['empty']:,} empty" if report["empty"] else ""
    lines = [f"{report['rankings']:,} rankings of {report['item_count']:,} items{empty}", ""]
    lines += [f"{title}: {text}" for title, text in reading_facts(report)]
    lines += ["", "For example:", *(f"  {example}" for example in report["examples"]), ""]
    remarks = repair_sentences(report, how) + report["notes"]
    if not (report["lists"] or report["complete"]):
        remarks.append("Some lists leave items out. To fit a model, say what that means: --lists.")
    for line in lines + remarks + [""] * bool(remarks):
        terminal.print_text(line)


command = click.Command(
    "inspect",
    callback=_inspect,
    help="Show how a file of rankings is understood, and what it holds.",
    params=[
        click.Argument(["file"], type=options.FILE),
        click.Option(
            ["--export"],
            type=click.Path(dir_okay=False, path_type=Path),
            help="Also write the rankings to this new file: .csv, or PrefLib's .soi and so on.",
        ),
        options.JSON,
        *options.READING,
    ],
)
