"""One poset of the cover-width study: RIMDP alone, then the planner, each exact and timed."""

from typing import Any

from pydantic import Field

from experiments.display import Column, Table
from experiments.kinds.base import BaseParams, Job, Kind, Outcome, Result
from inference.clock import clock
from inference.errors import TooBigError
from inference.posets import MAX_ITEMS, MethodName, check_query, poset_probability, poset_profile
from inference.progress import portion

SOLVERS = {"rimdp": "RIMDP alone", "planner": "Planner"}


class TimingParams(BaseParams):
    m: int = Field(ge=1, le=MAX_ITEMS, title="Items", description="Numbered from 0, in order.")
    edges: list[tuple[int, int]] = Field(title="Relations", description="Pairs [above, below].")
    phi: float = Field(gt=0, le=1)
    time_limit: float = Field(gt=0, description="Seconds for each solver.")


class SolverTiming(Kind[TimingParams]):
    name = "solver-timing"
    title = "Solver timing"
    summary = "How long a poset's exact probability takes by RIMDP alone, and by the planner."
    listed = False
    measures = {
        "cover_width": "Cover width",
        "poset_size": "Items in the poset",
        "rimdp_seconds": "Seconds by RIMDP alone",
        "planner_seconds": "Seconds by the planner",
    }
    example = {
        "m": 40,
        "phi": 0.5,
        "time_limit": 60,
        "edges": [[39 - n, n * n % 17] for n in range(12)],
    }
    Params = TimingParams

    def check(self, params: TimingParams, job: Job) -> None:
        check_query(params.edges, params.m, phi=params.phi)

    def subject(self, params: TimingParams) -> str:
        return f"{params.m:,} items"

    def compute(self, params: TimingParams, job: Job) -> Outcome:
        profile = poset_profile(params.edges, params.m)
        result: Result = {"cover_width": profile.cover_width, "poset_size": profile.related_items}
        methods: dict[str, MethodName] = {"rimdp": "rimdp", "planner": "exact"}
        for step, (solver, method) in enumerate(methods.items()):
            started = clock()
            try:
                answer = poset_probability(
                    params.edges,
                    params.m,
                    phi=params.phi,
                    method=method,
                    threads=job.threads,
                    time_limit=params.time_limit,
                    memory_limit=job.memory_limit,
                    progress=portion(job.progress, step / 2, (step + 1) / 2),
                )
            except TooBigError as error:
                result |= {
                    "timed_out": True,
                    f"{solver}_seconds": None,
                    f"{solver}_limit": str(error),
                }
            else:
                result |= answer.as_dict() | {f"{solver}_seconds": clock() - started}
        result.pop("seconds", None)  # the run's time is that of both solvers
        return Outcome(result)

    def headline(self, result: Result) -> str:
        times = [
            f"{title}: {_time(result[f'{solver}_seconds'])}" for solver, title in SOLVERS.items()
        ]
        return ". ".join([f"Cover width {result['cover_width']}", *times])

    def tables(self, outcome: Outcome) -> list[Table]:
        result = outcome.result
        columns = [
            Column("Solver"),
            Column("Seconds", ".3g"),
            Column("Log probability", ".12g"),
            Column("Note"),
        ]
        rows: list[list[Any]] = [
            [title, None, None, result[f"{solver}_limit"]]
            if result[f"{solver}_seconds"] is None
            else [title, result[f"{solver}_seconds"], result["log_probability"], ""]
            for solver, title in SOLVERS.items()
        ]
        return [Table("times", "Times", columns, rows)]


def _time(seconds: float | None) -> str:
    return "over the limit" if seconds is None else f"{seconds:.2g} s"


kind = SolverTiming()
