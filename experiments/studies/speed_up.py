"""Figure 6 of Kenig et al. (AAAI 2018): how much faster RIMDP is on more threads."""

import math
from collections import defaultdict
from contextlib import suppress
from statistics import median
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from experiments.display import Chart, Column, Table
from experiments.library.recipes import Numbers
from experiments.schemas import Advanced
from experiments.studies.base import Finding, Step, Study, StudyParams
from inference.errors import TooBigError
from inference.posets import PAPER_RECIPES, poset_forecast, random_queries

_CANDIDATES = 600
_MEMORY = 10**9
_NOISY = 1.5


class SpeedUpParams(StudyParams):
    threads: Numbers = Field(
        default=[1, 2, 3, 4],
        max_length=64,
        title="Thread counts",
        description="One thread is always timed too, as the baseline.",
    )
    repeats: int = Field(default=5, ge=1, le=100, description="Timings of each thread count.")
    seconds: float = Field(
        default=1.5,
        gt=0,
        le=600,
        title="Seconds on one thread",
        description="The random poset of 100 items whose forecast is nearest to this is timed.",
    )
    seed: Annotated[int, Advanced()] = Field(default=1, ge=0, description="It picks the poset.")


class Timing(NamedTuple):
    threads: int
    crowded: bool
    """More threads than its worker had cores."""
    seconds: float
    speed_up: float
    """Of the median time."""
    speed_ups: list[float]
    links: list[str]

    @property
    def note(self) -> str:
        if self.crowded:
            return "More threads than cores"
        noisy = max(self.speed_ups) > _NOISY * min(self.speed_ups)
        return "The repeats differ widely: was the machine busy?" * noisy


class SpeedUp(Study[SpeedUpParams]):
    name = "speed-up"
    title = "Speed-up"
    summary = "How much faster RIMDP is on more threads (Figure 6 of Kenig et al., 2018)."
    key = (
        "RIMDP, the paper's exact method, solves one random poset again and again. Speed-up is the "
        "median time on one thread over the time on several; ideally it is the number of threads."
    )
    presets = {"the paper's (30 threads)": {"threads": list(range(1, 31)), "seconds": 10}}
    Params = SpeedUpParams

    def plan(self, params: SpeedUpParams) -> list[Step]:
        query = _poset_taking(params.seconds, params.seed)
        query |= {"method": "rimdp", "time_limit": 60 + 20 * params.seconds}
        return [
            Step(
                "poset-probability",
                query | {"threads": threads},
                {"threads": threads, "repeat": repeat},
                f"threads = {threads}, repeat {repeat}",
                timed=True,
            )
            for repeat in range(1, params.repeats + 1)  # interleaved, so that drift hits all alike
            for threads in sorted({1, *params.threads})
        ]

    def charts(self, params: SpeedUpParams, findings: list[Finding]) -> list[Chart]:
        if not (timings := _timings(findings)):
            return []
        return [_chart(timings, per_thread=False), _chart(timings, per_thread=True)]

    def tables(self, params: SpeedUpParams, findings: list[Finding]) -> list[Table]:
        columns = [Column("Threads", "d"), Column("Median seconds", ".3g")]
        columns += [Column(title, ".2f") for title in ("Speed-up", "Lowest", "Highest")]
        columns += [Column("Efficiency", ".0%"), Column("Note")]
        rows = [
            [
                timing.threads,
                timing.seconds,
                timing.speed_up,
                min(timing.speed_ups),
                max(timing.speed_ups),
                timing.speed_up / timing.threads,
                timing.note,
            ]
            for timing in _timings(findings)
        ]
        return [Table("speed-up", "Timings", columns, rows)]


def _poset_taking(seconds: float, seed: int) -> dict[str, Any]:
    """Return the first poset within a factor of 1.5 of the time, or else the nearest."""
    nearest: tuple[float, dict[str, Any]] = (math.inf, {})
    for query in random_queries(_CANDIDATES, seed, PAPER_RECIPES[-1:], [0.5]):
        with suppress(TooBigError):
            forecast = poset_forecast(
                query["edges"], query["m"], phi=query["phi"], method="rimdp", threads=1,
                time_limit=10 * seconds, memory_limit=_MEMORY,
            )  # fmt: skip
            if (miss := abs(math.log(forecast.seconds / seconds))) < nearest[0]:
                nearest = (miss, query)
        if nearest[0] < math.log(1.5):
            break
    return nearest[1]


def _timings(findings: list[Finding]) -> list[Timing]:
    groups = defaultdict(list)
    for finding in findings:
        if not finding.timed_out:
            groups[finding.point["threads"]].append(finding)
    if 1 not in groups:
        return []
    typical = {key: median(each.seconds for each in group) for key, group in groups.items()}
    return [
        Timing(
            threads,
            any(finding.cores < threads for finding in group),
            typical[threads],
            typical[1] / typical[threads],
            [typical[1] / finding.seconds for finding in group],
            [finding.link for finding in group],
        )
        for threads, group in sorted(groups.items())
    ]


def _chart(timings: list[Timing], per_thread: bool) -> Chart:
    def scaled(timing: Timing) -> list[float]:
        return [value / (timing.threads if per_thread else 1) for value in timing.speed_ups]

    def repeats(name: str, crowded: bool, marker: dict[str, Any]) -> dict[str, Any]:
        chosen = [timing for timing in timings if timing.crowded == crowded]
        return {
            "mode": "markers",
            "name": name,
            "x": [timing.threads for timing in chosen for _ in timing.links],
            "y": [value for timing in chosen for value in scaled(timing)],
            "customdata": [link for timing in chosen for link in timing.links],
            "marker": marker | {"size": 8, "opacity": 0.7},
        }

    counts = [timing.threads for timing in timings]
    ideal = [1 if per_thread else threads for threads in counts]
    medians = [timing.speed_up / (timing.threads if per_thread else 1) for timing in timings]
    traces = [
        {
            "mode": "lines",
            "name": "Ideal",
            "x": counts,
            "y": ideal,
            "line": {"color": "#999", "dash": "dash"},
        },
        {
            "mode": "lines",
            "name": "Median",
            "x": counts,
            "y": medians,
            "line": {"color": "#0072b2"},
        },
        repeats("A repeat", False, {"color": "#0072b2"}),
        repeats("More threads than cores", True, {"color": "#d55e00", "symbol": "x"}),
    ]
    title = "Efficiency: speed-up ÷ threads" if per_thread else "Speed-up over one thread"
    layout = {
        "xaxis": {"title": {"text": "Threads"}, "tickvals": counts},
        "yaxis": {
            "title": {"text": title},
            "rangemode": "tozero",
            "tickformat": ".0%" if per_thread else "",
        },
        "meta": {"links": True},
    }
    return Chart("efficiency" if per_thread else "speed-up", title, traces, layout)


study = SpeedUp()
