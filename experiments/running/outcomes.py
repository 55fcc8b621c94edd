"""A run's outcome in the store: its JSON in the run's row, and its arrays in rows of their own."""

import numpy as np

from experiments import blobs
from experiments.kinds.base import Outcome, Result
from experiments.models import Blob, Run

_APART = {"stored apart": True}


def write_outcome(outcome: Outcome) -> tuple[Result, list[Blob]]:
    """Write the arrays as loose blobs. Return them, and the rest of the result."""
    inner = {key: value for key, value in outcome.result.items() if isinstance(value, np.ndarray)}
    written = blobs.write_arrays({**outcome.arrays, **inner})
    return outcome.result | dict.fromkeys(inner, _APART), written


def read_outcome(run: Run) -> Outcome:
    """Return the outcome of a run that has succeeded."""
    arrays = blobs.StoredArrays(run.blobs.all())
    result = {key: arrays[key] if value == _APART else value for key, value in run.result.items()}
    return Outcome(result, arrays)
