"""`rankweb inspect FILE`: how a file of rankings is understood, and what it holds."""

from pathlib import Path
from typing import Any

import click

from experiments.datasets.figures import items_table, reading_facts, repair_sentences
from experiments.schemas import validated
from inference.formats import ReadOptions, add_attributes, read_file, summarise, write_rankings
from rankweb import terminal


def _inspect(
    file: Path, items: Path | None, export: Path | None, as_json: bool, **values: Any
) -> None:
    options = validated(ReadOptions, terminal.given(ReadOptions, values))
    reading = read_file(file, options=options)
    rankings, report = reading.rankings, reading.report
    if items:
        rankings, notes = add_attributes(rankings, items)
        report["notes"] += notes
    if export:
        if export.exists():
            raise click.ClickException(f"{export} exists already. Choose another name.")
        write_rankings(rankings, export)
    if as_json:
        found = {"items": rankings.items, "first_choices": rankings.first_choices()}
        terminal.print_json(found | report | {"attributes": rankings.attributes})
        return
    _print_report(report, options)
    terminal.print_tables([items_table(summarise(rankings))])


def _print_report(report: dict[str, Any], options: ReadOptions) -> None:
    empty = f", and {report['empty']:,} empty" if report["empty"] else ""
    lines = [f"{report['rankings']:,} rankings of {report['item_count']:,} items{empty}", ""]
    lines += [f"{title}: {text}" for title, text in reading_facts(report)]
    lines += ["", "For example:", *(f"  {example}" for example in report["examples"]), ""]
    remarks = repair_sentences(report, options) + report["notes"]
    if not (report["lists"] or report["complete"]):
        remarks.append("Some lists leave items out. To fit a model, say what that means: --lists.")
    for line in lines + remarks + [""] * bool(remarks):
        terminal.print_text(line)


command = terminal.json_option(
    click.Command(
        "inspect",
        callback=_inspect,
        help="Show how a file of rankings is understood, and what it holds.",
        params=[
            click.Argument(["file"], type=terminal.FILE),
            *terminal.options_of(ReadOptions),
            terminal.items_option,
            click.Option(
                ["--export"],
                type=click.Path(dir_okay=False, path_type=Path),
                help="Also write the rankings to this new file: .csv, or PrefLib's .soi and so on.",
            ),
        ],
    )
)
