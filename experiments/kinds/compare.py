"""Comparing models on held-out people, as a kind of run."""

from pydantic import Field

from experiments.display import Chart, Column, Table
from experiments.kinds.base import BaseParams, Job, Kind, Outcome, Result
from experiments.kinds.mallows import long_wait
from inference import compare_models, mallows_forecast
from inference.errors import InputError
from inference.questions.comparison import candidates_for, parse_models

_TITLES = {
    "plackett-luce": "Plackett-Luce",
    "nonparametric": "Open-ended Plackett-Luce",
    "groups": "Plackett-Luce groups",
    "mixture": "Plackett-Luce mixture",
    "mallows": "Mallows",
}


class CompareParams(BaseParams):
    models: list[str] = Field(
        default=[],
        description="One on each line, from plackett-luce, nonparametric, groups, mixture and "
        "mallows; “groups 3” and “mallows 3” fix the number of clusters. By default, those "
        "that suit the data.",
    )


class Compare(Kind[CompareParams]):
    name = "compare"
    title = "Compare models"
    summary = "See which model best predicts the preferences of people that it has not seen."
    order = 45
    takes_dataset = True
    fits_model = False
    function = "compare_models"
    measures = {"best_score": "Best held-out score"}
    example = {"models": ["plackett-luce", "mallows"]}
    Params = CompareParams

    def check(self, params: CompareParams, job: Job) -> None:
        parse_models(params.models)

    def forecast(self, params: CompareParams, job: Job) -> str:
        candidates = candidates_for(job.rankings, params.models)
        counts = [each.clusters or 1 for each in candidates if each.model == "mallows"]
        try:
            seconds = sum(mallows_forecast(job.rankings, clusters=n).seconds for n in counts)
        except InputError:  # the run leaves that model out, and says why
            seconds = 0
        wait = long_wait(seconds)
        return f"Comparing: {', '.join(map(str, candidates))}." + (
            wait and f" The Mallows models alone will take {wait}."
        )

    def compute(self, params: CompareParams, job: Job) -> Outcome:
        if job.test:
            raise InputError("A comparison holds out its own lists, so it takes no test file.")
        comparison = compare_models(
            job.rankings,
            **params.model_dump(exclude={"threads"}),
            threads=job.threads,
            memory_limit=job.memory_limit,
            progress=job.progress,
        )
        standings = [
            each._asdict() | {"clearly_worse": each.clearly_worse} for each in comparison.standings
        ]
        best = {"best": standings[0]["model"], "best_score": standings[0]["score"]}
        return Outcome(comparison._asdict() | {"standings": standings} | best)

    def headline(self, result: Result) -> str:
        best, *others = result["standings"]
        close = [_title(each["model"]) for each in others if not each["clearly_worse"]]
        rivals = f", but not clearly ahead of {' or '.join(close)}" if close else ", clearly"
        return f"{_title(best['model'])} predicts best{rivals}"

    def tables(self, outcome: Outcome) -> list[Table]:
        result = outcome.result
        columns = [
            Column("Model"),
            Column("Clusters", "d"),
            Column("Held-out score", ".4f", "The mean log probability; higher is better"),
            Column("Difference", ".4f", "From the best model"),
            Column("Standard error", ".4f", "Of the difference"),
            Column("Verdict"),
            Column("Seconds", ".2f"),
        ]
        numbers = ("clusters", "score", "difference", "stderr")
        rows = [
            [
                _title(each["model"]),
                *(each[key] for key in numbers),
                _verdict(each, not place),
                each["seconds"],
            ]
            for place, each in enumerate(result["standings"])
        ]
        caption = (
            f"Every model was fitted to the same {result['fitted']:,} {result['unit']}, and scored "
            f"on the same {result['held_out']:,} others. Clearly worse means by more than two "
            "standard errors."
        )
        if result["unit"] == "judges":
            caption += " Each is scored on a judge's comparisons together, as one poset."
        left_out = [(_title(name), reason) for name, reason in result["left_out"].items()]
        reasons = [Column("Model"), Column("Reason")]
        return [
            Table("standings", "Held-out scores", columns, rows, caption),
            *[Table("left-out", "Left out", reasons, left_out)] * bool(left_out),
        ]

    def charts(self, outcome: Outcome) -> list[Chart]:
        standings = outcome.result["standings"]
        points = {
            "mode": "markers",
            "y": [_title(each["model"]) for each in standings],
            "x": [each["difference"] for each in standings],
            "error_x": {"array": [2 * each["stderr"] for each in standings]},
            "marker": {"size": 10},
            "hovertemplate": "%{y}: %{x:.4f}<extra></extra>",
        }
        layout = {
            "xaxis": {"title": {"text": "Held-out score, less that of the best model"}},
            "yaxis": {"autorange": "reversed", "type": "category"},
            "height": max(240, 90 + 36 * len(standings)),
        }
        caption = (
            "With two standard errors each way. A line that reaches 0 is about as good as the best."
        )
        return [Chart("differences", "Behind the best", [points], layout, caption, wide=True)]


def _title(model: str) -> str:
    name, _, clusters = model.partition(" ")
    return _TITLES[name] + (clusters and f" with {clusters} cluster{'s' * (clusters != '1')}")


def _verdict(standing: Result, best: bool) -> str:
    word = "best" if best else "clearly worse" if standing["clearly_worse"] else "about as good"
    return word + " (estimate)" * (not standing["exact"])


kind = Compare()
