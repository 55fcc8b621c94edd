"""`rankweb study NAME`: a subcommand for each study."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from experiments.studies.base import Study
from experiments.studies.catalogue import STUDIES
from rankweb import local
from rankweb.commands import options, reporting


def _study(study: Study[Any], data: Path | None = None, **values: Any) -> None:
    about = options.rankings_in(data, values) if data and data.is_file() else data
    settings = options.given(study.Params, values)
    reporting.report(
        lambda progress: local.study(study.name, about, progress=progress, **settings), values
    )


def _study_command(study: Study[Any]) -> click.Command:
    params: list[click.Parameter] = [*options.options_of(study.Params), *reporting.OPTIONS]
    described = study.summary
    if study.takes_data:
        data = click.Argument(
            ["data"], type=click.Path(exists=True, path_type=Path), required=False
        )
        params += [data, *options.MAIN_READING]
        described += "\n\nDATA is a file of rankings or a saved fit, for a kind that takes one. "
        described += options.MORE_READING
    return click.Command(study.name, callback=partial(_study, study), params=params, help=described)


command = click.Group(
    "study",
    [_study_command(study) for study in STUDIES.values()],
    help="Compute a study's runs one after the other, with no server and no store.",
    subcommand_metavar="STUDY [OPTIONS]",
)
