"""The studies, by name."""

from typing import Any

from experiments.studies import cover_width, speed_up, sweep
from experiments.studies.base import Study
from inference.errors import InputError

STUDIES: dict[str, Study[Any]] = {
    study.name: study for study in (sweep.study, cover_width.study, speed_up.study)
}


def find_study(name: str) -> Study[Any]:
    if name not in STUDIES:
        raise InputError(f"There is no study {name!r}. Choose from {', '.join(STUDIES)}.")
    return STUDIES[name]
