"""Between kinds and the store. An outcome's JSON is in the run's row, and its arrays apart."""

from functools import partial

import numpy as np

from experiments import blobs
from experiments.datasets.services import load_rankings
from experiments.kinds import find_kind
from experiments.kinds.base import Job, Outcome, Result
from experiments.models import Blob, Dataset, Run
from experiments.schemas import RESULT_FORMAT
from inference.errors import InputError

_APART = {"stored apart": True}


def write_outcome(outcome: Outcome) -> tuple[Result, list[Blob]]:
    """Write the arrays as loose blobs. Return them, and the rest of the result."""
    inner = {key: value for key, value in outcome.result.items() if isinstance(value, np.ndarray)}
    written = blobs.write_arrays({**outcome.arrays, **inner})
    return outcome.result | dict.fromkeys(inner, _APART), written


def read_outcome(run: Run) -> Outcome:
    """Return the outcome of a run that has succeeded."""
    if run.result_format != RESULT_FORMAT:  # migrations bring earlier ones up to date
        raise InputError("This result was stored by another release of rankweb. Upgrade this one.")
    arrays = blobs.StoredArrays(run.blobs.all())
    result = {key: arrays[key] if value == _APART else value for key, value in run.result.items()}
    return Outcome(result, arrays)


def job_for(dataset: Dataset | None, fit: Run | None) -> Job:
    """Return a job that loads a run's stored inputs when it needs them."""
    return Job(
        load_rankings=partial(load_rankings, dataset) if dataset else None,
        load_fit=(lambda: (find_kind(fit.kind), read_outcome(fit))) if fit else None,
    )
