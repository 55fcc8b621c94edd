"""Fitted models as plain arrays, and scoring new lists with them."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from inference.arrays import Floats, Ints
from inference.errors import InputError
from inference.packing import pack
from inference.plackett_luce.kernels.likelihood import log_likelihoods
from inference.progress import Progress, silent
from inference.rankings import Lists, Rankings, check_is_rankings
from inference.selecting import picks_among
from inference.stepwise import Stepwise, run_side_by_side

Components = tuple[Floats, Floats]
"""One mixture: `shares[cluster]` and `weights[cluster, item]`."""

_CLUSTERS_AT_ONCE = 128
_DUST = 1e-12


@dataclass(frozen=True, eq=False, repr=False)
class Draws:
    """Equally likely mixtures of Plackett-Luce models: posterior draws, or a single estimate.

    Draw `d` is rows `starts[d]:starts[d + 1]` of `shares` and `weights`. Its shares sum to one,
    and so does each row of weights. On an open set the weights have one more column, the mass of
    all unseen items, and a cluster may give an item weight 0.
    """

    items: tuple[str, ...]
    lists: Lists
    starts: Ints
    shares: Floats
    weights: Floats

    @classmethod
    def of(cls, items: tuple[str, ...], lists: Lists, mixtures: Iterable[Components]) -> Self:
        """Collect mixtures, whose shares and weights need not sum to one."""
        shares, weights = zip(*mixtures, strict=True)
        rows = np.concatenate(weights)
        rows /= rows.sum(axis=1, keepdims=True)
        starts = np.cumsum([0, *map(len, shares)])
        return cls(items, lists, starts, np.concatenate([s / s.sum() for s in shares]), rows)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        """Rebuild the draws that `to_arrays` took apart."""
        items, lists = json.loads(arrays["facts"].tobytes())
        return cls(tuple(items), lists, arrays["starts"], arrays["shares"], arrays["weights"])

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """Return everything as numeric arrays, which `numpy.savez` stores without pickle."""
        facts = np.frombuffer(json.dumps([self.items, self.lists]).encode(), np.uint8)
        return {
            "facts": facts,
            "starts": self.starts,
            "shares": self.shares,
            "weights": self.weights,
        }

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __iter__(self) -> Iterator[Components]:
        for start, stop in zip(self.starts[:-1], self.starts[1:], strict=True):
            yield self.shares[start:stop], self.weights[start:stop]

    def __repr__(self) -> str:
        return f"Draws({len(self)} over {len(self.items)} items)"

    @property
    def has_unseen(self) -> bool:
        """Whether the last column of the weights is the mass of unseen items."""
        return bool(self.weights.shape[1] > len(self.items))

    def score(self, rankings: Rankings, *, progress: Progress = silent) -> Floats:
        """Return the log predictive probability of each row. Items are matched by label.

        On an open set, an item that the fit never saw counts as "some new item".
        """
        return run_side_by_side([self.scoring(rankings)], 1, progress, "Scoring held-out lists")[0]

    def scoring(self, rankings: Rankings) -> Stepwise[Floats]:
        """Do the work of `score` in steps."""
        check_is_rankings(rankings)
        if not len(rankings.counts):
            raise InputError("There are no rankings to score.")
        matched, novelties = self._match(rankings)
        extra = int(novelties.max())
        packed = pack(matched, matched.lists or self.lists, unseen=self.has_unseen)
        scores = np.full(len(packed.table.counts), -np.inf)
        for first in range(0, len(self.shares), _CLUSTERS_AT_ONCE):
            chunk = slice(first, first + _CLUSTERS_AT_ONCE)
            weights = self.weights[chunk]
            if extra:  # each new item is a speck of the unseen mass, and any speck would do
                specks = np.repeat(weights[:, -1:] * _DUST, extra, axis=1)
                weights = np.hstack([weights[:, :-1], specks, weights[:, -1:]])
            logs = log_likelihoods(packed.table, self.shares[chunk] / len(self), weights)
            scores = np.logaddexp(scores, logs)
            yield first / len(self.shares)
        return np.asarray(scores[packed.rows] - novelties * math.log(_DUST))

    def _match(self, rankings: Rankings) -> tuple[Rankings, Ints]:
        """Renumber the picks as the fit's items, and count each row's new items."""
        if rankings.lists and (rankings.lists == "subset") != (self.lists == "subset"):
            if self.has_unseen:
                raise InputError("A model of an open-ended set cannot score subset rankings.")
        else:
            rankings = replace(rankings, lists=self.lists)
        picks = picks_among(rankings, self.items, allow_new=self.has_unseen)
        new = picks < 0
        so_far = np.concatenate([[0], np.cumsum(new)])
        place = so_far[:-1] - np.repeat(so_far[rankings.starts[:-1]], rankings.lengths)
        picks[new] = len(self.items) + place[new]
        novelties = np.diff(so_far[rankings.starts])
        items = self.items + ("",) * int(novelties.max())
        return replace(rankings, items=items, picks=picks), novelties
