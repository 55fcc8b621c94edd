"""Holding lists out, to judge a model by lists that it has not seen."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from inference.arrays import Floats, Ints
from inference.errors import InputError
from inference.packing import Packed, pack
from inference.rankings import Rankings
from inference.selecting import only_listed, some_rows, with_counts
from inference.stepwise import generators

ONE_IN = 5
FEWEST_TO_SPLIT = 10


class Score(NamedTuple):
    """A mean log predictive probability, and its gain over a rival on the same lists."""

    score: float
    gain: float
    stderr: float
    """The standard error of the gain."""

    def clearly_better(self, lists: int) -> bool:
        """Whether the gain is more than two standard errors, or more still on few lists."""
        freedom = max(lists - 1, 1)
        return self.gain > (2 + 2.4 / freedom + 4 / freedom**2) * self.stderr  # near Student's t


@dataclass(frozen=True)
class HeldOut:
    """Scores on a fifth of the lists, of models fitted to the rest. Gains are over `single`."""

    lists: int
    single: float
    models: dict[str, Score]

    def supports(self, model: str) -> bool:
        """Return whether a model is clearly better than the single one."""
        return self.models[model].clearly_better(self.lists)


class Split(NamedTuple):
    train: Packed
    test: Rankings


def compare(scores: Floats, rival: Floats, counts: Ints) -> Score:
    """Compare two models' scores of the same rows."""
    gain = np.average(scores - rival, weights=counts)
    variance = np.average((scores - rival - gain) ** 2, weights=counts)
    stderr = np.sqrt(variance / max(int(counts.sum()) - 1, 1))
    mean = np.average(scores, weights=counts)
    return Score(float(mean), float(gain), float(stderr))


def split_rankings(rankings: Rankings, *, seed: int | None = None) -> tuple[Rankings, Rankings]:
    """Return four fifths of the people to fit, and one fifth to score.

    With a seed the fifth is random. Without, it is every fifth person in the order of the file.
    """
    if rankings.total < ONE_IN:
        raise InputError(f"Holding lists out takes at least {ONE_IN} of them.")
    held = np.diff(np.cumsum(rankings.counts) // ONE_IN, prepend=0)
    if seed is not None:
        (rng,) = generators(seed, "split", 1)
        if rankings.total < 10**9:
            held = rng.multivariate_hypergeometric(rankings.counts, held.sum())
        else:  # too many for numpy's exact draw, and for the difference to matter
            held = rng.binomial(rankings.counts, 1 / ONE_IN)
    return with_counts(rankings, rankings.counts - held), with_counts(rankings, held)


def try_split(rankings: Rankings, whole: Packed, seed: int) -> Split | None:
    """Split the rankings behind `whole`, unless too few are left to learn from."""
    if rankings.total < FEWEST_TO_SPLIT:
        return None
    if whole.lists == "open":
        rankings = only_listed(rankings)
    # Split the table's distinct lists, so that the order of the file's rows changes nothing.
    examples = np.unique(whole.rows, return_index=True)[1]
    train, test = split_rankings(some_rows(rankings, examples, whole.table.counts), seed=seed)
    packed = pack(
        only_listed(train) if whole.has_unseen else train, whole.lists, unseen=whole.has_unseen
    )
    return Split(packed, test) if packed.informative else None
