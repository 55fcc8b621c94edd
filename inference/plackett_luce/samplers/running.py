"""Running a sampler's chains side by side, from their start or from a checkpoint."""

import json
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from inference.checkpoints import Checkpoints, State
from inference.errors import InputError
from inference.packing import Table, with_own_orders
from inference.plackett_luce.samplers.recording import Chain, Record, sample
from inference.progress import Progress
from inference.stepwise import Stepwise, generators, part, run_side_by_side

SWEEPS = 2000
CHAINS = 2
FEWEST_SWEEPS = 20
MOST_CHAINS = 16


@dataclass(frozen=True)
class Effort:
    """How long and where the chains run."""

    sweeps: int
    chains: int
    seed: int
    threads: int | None
    checkpoints: Checkpoints | None

    def __post_init__(self) -> None:
        if self.sweeps < FEWEST_SWEEPS or not 2 <= self.chains <= MOST_CHAINS:
            raise InputError(
                f"A sampler needs at least {FEWEST_SWEEPS} sweeps, and 2 to {MOST_CHAINS} chains."
            )


@dataclass(frozen=True)
class Sampler[Model: Chain]:
    """A kind of chain, and how one begins."""

    model: type[Model]
    table: Table
    start: Callable[[Generator], Stepwise[Model]]
    start_sweeps: int
    """About how many sweeps the start costs."""
    labelled: bool = False

    def run(self, effort: Effort, progress: Progress) -> tuple[list[Model], list[Record]]:
        """Return each chain's last state, and its record."""
        checkpoints = effort.checkpoints or Checkpoints()
        running = self._restored(checkpoints.restore() or {})
        starting = self.start_sweeps / (self.start_sweeps + effort.sweeps)

        def job(number: int, rng: Generator) -> Stepwise[None]:
            if number not in running:
                running[number] = (yield from part(self.start(rng), 0, starting)), Record()
            chain, record = running[number]
            sweeps = sample(chain, effort.sweeps, effort.chains, record, labelled=self.labelled)
            yield from part(sweeps, starting, 1)

        def between_turns(done: float, stage: str) -> None:
            if running:  # a chain that is still starting would simply start again
                checkpoints.offer(lambda: _saved(running))
            progress(done, stage)

        rngs = generators(effort.seed, self.model.__name__, effort.chains)
        jobs = [job(number, rng) for number, rng in enumerate(rngs)]
        run_side_by_side(jobs, effort.threads, between_turns, "Sampling")
        ended = [running[number] for number in range(effort.chains)]
        return [chain for chain, _ in ended], [record for _, record in ended]

    def _restored(self, state: State) -> dict[int, tuple[Model, Record]]:
        by_chain: dict[int, dict[str, NDArray[Any]]] = {}
        for key, array in state.items():
            number, name = key.split(".", 1)
            by_chain.setdefault(int(number), {})[name] = array
        return {number: self._rebuilt(arrays) for number, arrays in by_chain.items()}

    def _rebuilt(self, arrays: dict[str, NDArray[Any]]) -> tuple[Model, Record]:
        facts = json.loads(arrays["facts"].tobytes())
        rng = np.random.Generator(np.random.SFC64())
        rng.bit_generator.state = facts["rng"]
        table = with_own_orders(self.table)
        if "orders" in arrays:
            table.picks[:] = arrays["orders"]
        state = {name: np.array(arrays[name]) for name in facts["arrays"]} | facts["numbers"]
        ends = facts["mixture_ends"]
        kept = (np.split(arrays[name], ends)[:-1] for name in ("kept_shares", "kept_weights"))
        mixtures, labels = list(zip(*kept, strict=True)), list(arrays["kept_labels"])
        build: Callable[..., Model] = self.model
        return build(table, rng, **state), Record(mixtures, labels, **facts["record"])


def _saved[Model: Chain](running: dict[int, tuple[Model, Record]]) -> State:
    return {
        f"{number}.{name}": array
        for number, (chain, record) in running.items()
        for name, array in _taken_apart(chain, record).items()
    }


def _taken_apart(chain: Any, record: Record) -> dict[str, NDArray[Any]]:
    state = {field.name: getattr(chain, field.name) for field in fields(chain)}
    arrays = {
        name: value.copy("K") for name, value in state.items() if isinstance(value, np.ndarray)
    }
    facts = {
        "rng": chain.rng.bit_generator.state,
        "arrays": list(arrays),
        "numbers": {name: value for name, value in state.items() if isinstance(value, int | float)},
        "record": {"traces": record.traces, "stride": record.stride, "swept": record.swept},
        "mixture_ends": np.cumsum([len(shares) for shares, _ in record.mixtures]),
    }
    if chain.table.has_tie.any():
        arrays["orders"] = chain.table.picks.copy()
    shares, weights = zip(*record.mixtures, strict=True) if record.mixtures else ([[]], [[]])
    return arrays | {
        "facts": np.frombuffer(json.dumps(facts, default=np.ndarray.tolist).encode(), np.uint8),
        "kept_shares": np.concatenate(shares),
        "kept_weights": np.concatenate(weights),
        "kept_labels": np.array(record.labels),
    }
