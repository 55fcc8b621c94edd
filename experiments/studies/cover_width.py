"""Figures 4 and 5 of Kenig et al. (AAAI 2018): running time against size and cover width."""

from collections import defaultdict
from collections.abc import Callable
from statistics import median
from typing import Any

from pydantic import Field

from experiments.display import Chart, Column, Table, whole_ticks
from experiments.kinds.solver_timing import SOLVERS, kind
from experiments.library.recipes import RecipeParams
from experiments.studies.base import Finding, Step, Study

_SECONDS_AXIS = {
    "type": "log",
    "title": {"text": "Seconds"},
    "dtick": "D2",  # at 1, 2 and 5
    "exponentformat": "none",
    "minorloglabels": "complete",
}
_COLOURS = {"rimdp": "#e69f00", "planner": "#0072b2"}
_LIMIT_NOTE = "A cross passed the time or memory limit, or was forecast to."


class CoverWidthParams(RecipeParams):
    time_limit: float = Field(default=2.0, gt=0, le=86_400, description="Seconds for each solver.")


class CoverWidth(Study[CoverWidthParams]):
    name = "cover-width"
    title = "Cover width"
    summary = (
        "How the time for a poset's exact probability grows with its size and its cover width, "
        "on random posets (Figures 4 and 5 of Kenig et al., 2018)."
    )
    key = (
        "Each point is a random poset among m items, and the time that its exact probability took. "
        "RIMDP is the paper's method; the planner is rankweb's default, which splits a poset into "
        "parts and picks the quickest method for each. Cover width is how tangled a poset is with "
        "the reference ranking: going down that, the most items so far that are directly related "
        "to one still to come. RIMDP's time can grow as m to that power."
    )
    presets = {"the paper's (hours)": {"count": 250, "time_limit": 1200}}
    Params = CoverWidthParams

    def plan(self, params: CoverWidthParams) -> list[Step]:
        # Taking the sizes in turn fills every figure from the start.
        queries = sorted(params.queries(), key=lambda query: int(query["id"].partition("-")[2]))
        limits = {"time_limit": params.time_limit, "threads": 1}
        names = [query.pop("id") for query in queries]
        return [
            Step(kind.name, query | limits, {"m": query["m"]}, f"poset {name}", timed=True)
            for name, query in zip(names, queries, strict=True)
        ]

    def subject(self, params: CoverWidthParams) -> str:
        return f"Cover width: {params.count * len(set(params.m)):,} posets, seed {params.seed}"

    def charts(self, params: CoverWidthParams, findings: list[Finding]) -> list[Chart]:
        groups = _grouped(findings, lambda finding: finding.point["m"])
        limit = params.time_limit
        widths = _grouped(findings, lambda finding: finding.measures["cover_width"])
        return [
            *(_by_size(m, group, limit, max(widths)) for m, group in groups.items()),
            _by_width(findings, limit),
            _share_finished(widths),
        ]

    def tables(self, params: CoverWidthParams, findings: list[Finding]) -> list[Table]:
        columns = [
            Column("Items (m)", "d"),
            Column("Solver"),
            Column("Posets", ",d"),
            Column("Finished", ".0%"),
            Column("Median seconds of those", ".2g"),
            Column("Widest finished", "d", help="The largest cover width that it finished"),
        ]
        rows = [
            [m, title, len(group), *_summary(group, solver)]
            for m, group in _grouped(findings, lambda finding: finding.point["m"]).items()
            for solver, title in SOLVERS.items()
        ]
        return [Table("summary", "RIMDP alone beside the planner", columns, rows)]


def _grouped(findings: list[Finding], key: Callable[[Finding], int]) -> dict[int, list[Finding]]:
    groups = defaultdict(list)
    for finding in findings:
        if finding.measures:
            groups[key(finding)].append(finding)
    return dict(sorted(groups.items()))


def _seconds(finding: Finding, solver: str) -> float | None:
    return finding.measures[f"{solver}_seconds"]  # type: ignore[no-any-return]


def _summary(findings: list[Finding], solver: str) -> list[Any]:
    times = [(seconds, each) for each in findings if (seconds := _seconds(each, solver))]
    return [
        len(times) / len(findings),
        median(seconds for seconds, _ in times) if times else None,
        max((each.measures["cover_width"] for _, each in times), default=None),
    ]


def _points(findings: list[Finding], solver: str, across: str, limit: float) -> dict[str, Any]:
    times = [_seconds(finding, solver) for finding in findings]
    shape = "circle" if solver == "rimdp" else "diamond"
    return {
        "type": "scatter",
        "mode": "markers",
        "name": SOLVERS[solver],
        "x": [finding.measures[across] for finding in findings],
        "y": [seconds or limit for seconds in times],
        "text": [finding.headline for finding in findings],
        "customdata": [finding.link for finding in findings],
        "hovertemplate": "%{text}<extra></extra>",
        "marker": {"size": 8, "symbol": [shape if seconds else "x" for seconds in times]},
    }


def _layout(x_title: str, **more: Any) -> dict[str, Any]:
    return {
        "xaxis": {"title": {"text": x_title}},
        "yaxis": _SECONDS_AXIS,
        "meta": {"links": True},
    } | more


def _by_size(m: int, findings: list[Finding], limit: float, widest: int) -> Chart:
    """RIMDP on the left and the planner on the right, on one time axis."""
    traces = [_points(findings, solver, "poset_size", limit) for solver in SOLVERS]
    for trace in traces:
        widths = [finding.measures["cover_width"] for finding in findings]
        trace["marker"] |= {"color": widths, "coloraxis": "coloraxis"}
    traces[1]["xaxis"] = "x2"
    ticks = whole_ticks(traces[0]["x"])
    left, right = ({"text": f"{title}: items in the poset"} for title in SOLVERS.values())
    layout = _layout(
        "",
        xaxis={"title": left, "domain": [0, 0.48], **ticks},
        xaxis2={"title": right, "domain": [0.52, 1], "matches": "x", **ticks},
        coloraxis={
            "colorscale": "Viridis",
            "cmin": 0,
            "cmax": widest,
            "colorbar": {"title": {"text": "Cover width", "side": "right"}, "thickness": 12},
        },
        showlegend=False,
    )
    return Chart(
        f"size-{m}", f"Time against poset size, m = {m}", traces, layout, _LIMIT_NOTE, wide=True
    )


def _by_width(findings: list[Finding], limit: float) -> Chart:
    measured = [finding for finding in findings if finding.measures]
    traces = [_points(measured, solver, "cover_width", limit) for solver in SOLVERS]
    for trace, colour in zip(traces, _COLOURS.values(), strict=True):
        trace["marker"] |= {"color": colour, "opacity": 0.75}
    return Chart("width", "Time against cover width", traces, _layout("Cover width"), _LIMIT_NOTE)


def _share_finished(widths: dict[int, list[Finding]]) -> Chart:
    traces = [
        {
            "type": "bar",
            "name": title,
            "x": list(widths),
            "y": [_summary(group, solver)[0] for group in widths.values()],
            "hovertext": [f"of {len(group):,} posets" for group in widths.values()],
            "marker": {"color": _COLOURS[solver]},
        }
        for solver, title in SOLVERS.items()
    ]
    share = {"title": {"text": "Posets finished"}, "tickformat": ".0%", "range": [0, 1]}
    layout = _layout("Cover width", yaxis=share, meta={})
    return Chart("finished", "Share finished, by cover width", traces, layout, "All sizes pooled.")


study = CoverWidth()
