"""Running a chain, and keeping a bounded record of where it went."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from inference.arrays import Floats, Indices
from inference.plackett_luce.draws import Components, Draws
from inference.stepwise import Stepwise

_TRACED = 200
_LABEL_DRAWS = 100
_CELLS = 2_000_000


class Chain(Protocol):
    """A sampler. Its whole state is plain arrays, numbers and a `Generator`."""

    labels: Indices

    def sweep(self) -> None:
        """Update everything once."""

    def measure(self) -> dict[str, float]:
        """Return the quantities to trace."""

    def components(self) -> Components:
        """Return the mixture that the next list would come from."""


@dataclass
class Record:
    """What a chain keeps of its second half."""

    mixtures: list[Components] = field(default_factory=list)
    labels: list[Indices] = field(default_factory=list)
    traces: list[dict[str, float]] = field(default_factory=list)
    swept: int = 0
    stride: int = 1
    """The number of traced sweeps for each kept mixture."""

    def keep(self, mixture: Components, cells: int) -> None:
        """Add a mixture, then thin them evenly if they hold more than `cells` weights."""
        self.mixtures.append(mixture)
        held = sum(len(shares) for shares, _ in self.mixtures) * max(mixture[1].shape[1], 32)
        if held > cells and len(self.mixtures) > 1:
            self.mixtures, self.stride = self.mixtures[::2], 2 * self.stride


def sample(
    chain: Chain,
    sweeps: int,
    chains: int,
    record: Record | None = None,
    *,
    traced: int = _TRACED,
    labelled: bool = False,
) -> Stepwise[Record]:
    """Run one of `chains` chains, discarding its first half. Given a record, go on from there."""
    record, kept = record or Record(), sweeps - sweeps // 2
    every = max(1, kept // traced)
    label_every = -(-(kept // every) * chains // _LABEL_DRAWS)
    for left in reversed(range(sweeps - record.swept)):
        chain.sweep()
        record.swept += 1
        if left < kept and left % every == 0:
            if len(record.traces) % record.stride == 0:
                record.keep(chain.components(), _CELLS // chains)
            if labelled and len(record.traces) % label_every == 0:
                record.labels.append(chain.labels.astype(np.min_scalar_type(chain.labels.max())))
            record.traces.append(chain.measure())
        yield 1 - left / sweeps
    return record


def traces_of(records: list[Record]) -> dict[str, Floats]:
    """Return each traced quantity as [chain, draw]."""
    return {
        name: np.array([[point[name] for point in record.traces] for record in records])
        for name in records[0].traces[0]
    }


def mixtures_of(records: list[Record]) -> list[Components]:
    """Return the kept mixtures of all chains, as many from each."""
    stride = max(record.stride for record in records)
    return [kept for record in records for kept in record.mixtures[:: stride // record.stride]]


def item_traces(draws: Draws, chains: int) -> dict[str, Floats]:
    """Return the share of a single model's leading item, and of the one that mixes worst."""
    shares = draws.weights[:, : len(draws.items)].reshape(chains, -1, len(draws.items))
    if shares.shape[1] < 8:
        return {}
    logs = np.log(shares)
    halves = np.concatenate([half.mean(axis=1) for half in np.array_split(logs, 2, axis=1)])
    unrest = halves.var(axis=0) / np.maximum(logs.var(axis=(0, 1)), 1e-300)
    leader, slowest = shares.mean(axis=(0, 1)).argmax(), unrest.argmax()
    return {"leading_share": shares[..., leader], "slowest_share": shares[..., slowest]}
