"""The nonparametric Plackett-Luce model as a kind of run."""

from typing import Any

import numpy as np
from pydantic import Field

from experiments.display import Chart, Column, Table
from experiments.kinds.base import Outcome, Result, Shape
from experiments.kinds.common import fit_display
from experiments.kinds.common.fitting import Arrays, FitKind, SamplerParams, by_label
from inference.plackett_luce import NonparametricFit, simulate_prior
from inference.plackett_luce.fits import INTERVAL
from inference.plackett_luce.samplers.gamma_process import SIGMA_LIMITS
from inference.rankings import Rankings

_PARAMETERS = {
    "unseen_mass": ("Chance of a new item", "That the next first choice was never listed before"),
    "alpha": ("Alpha", "The larger, the more items there are to find"),
    "sigma": ("Sigma", "At 0 new items soon dry up; near 1 they keep coming"),
}
_OTHER_PRIORS = ((1, 0), (10, 0), (3, 0.6))
_PRIOR_LISTS, _PRIOR_LENGTH = 30, 5


class NonparametricParams(SamplerParams):
    sigma: float | None = Field(
        default=None,
        ge=0,
        le=SIGMA_LIMITS[1],
        description="How heavy the tail of rare items is. Leave it out to learn it; "
        "0 is the gamma process.",
    )


class Nonparametric(FitKind[NonparametricParams, NonparametricFit]):
    name = "nonparametric"
    title = "Rank an open-ended set"
    summary = (
        "Rank favourites from a set with no fixed end, and get the chance that the next choice "
        "is an item never seen (nonparametric Plackett-Luce)."
    )
    order = 40
    function = "fit_nonparametric"
    measures = {name: title for name, (title, _) in _PARAMETERS.items()}
    sweep = {"sigma": [0, 0.2, 0.4, 0.6]}
    example = {"sweeps": 100}
    Params = NonparametricParams

    def allows_new_items(self, rankings: Rankings) -> bool:
        return True

    def describe(self, fit: NonparametricFit) -> tuple[Result, Arrays]:
        result: Result = {name: getattr(fit, name) for name in _PARAMETERS}
        intervals = {name: np.quantile(fit.traces[name], INTERVAL).tolist() for name in _PARAMETERS}
        return {"weights": by_label(fit.items, fit.weights), **result, "intervals": intervals}, {}

    def suits(self, data: Shape) -> bool:
        long_tail = data.lists == "top" and data.items > 30 and not data.complete
        return data.lists == "open" or long_tail

    def headline(self, result: Result) -> str:
        return f"The next first choice is a new item with chance {100 * result['unseen_mass']:.2g}%"

    def tables(self, outcome: Outcome) -> list[Table]:
        result = outcome.result
        row = fit_display.item_row(result, fit_display.estimates(outcome))
        items = list(map(row, range(len(result["items"]))))
        numbers = [Column(title, ".3g") for title in ("Mean", "From", "To")]
        parameters = [
            [title, result[name], *result["intervals"][name], meaning]
            for name, (title, meaning) in _PARAMETERS.items()
        ]
        columns = [Column("Quantity"), *numbers, Column("Meaning")]
        facts = {"Chance of a new item": f"{100 * result['unseen_mass']:.2g}%"}
        return [
            Table("shares", "Items", fit_display.item_columns(result), items),
            Table("process", "New items", columns, parameters, "With 95% intervals."),
            *fit_display.sampler_tables(outcome),
            fit_display.summary_table(result, facts),
        ]

    def charts(self, outcome: Outcome) -> list[Chart]:
        charts = [fit_display.share_chart(outcome), _prior_chart(outcome.result)]
        return charts + fit_display.trace_charts(outcome)


def _prior_chart(result: Result) -> Chart:
    sigma = result["sigma"] and float(np.clip(result["sigma"], *SIGMA_LIMITS))
    data: list[dict[str, Any]] = []
    layout: dict[str, Any] = {
        "grid": {"rows": 4, "columns": 1, "pattern": "coupled", "ygap": 0.3},
        "xaxis": {"title": {"text": "Item, in order of first appearance"}},
        "height": 630,
    }
    for panel, (alpha, tail) in enumerate([(result["alpha"], sigma), *_OTHER_PRIORS], start=1):
        picks = simulate_prior(alpha, tail, _PRIOR_LISTS, _PRIOR_LENGTH).picks
        data.append(
            {
                "name": f"{'Fitted: ' * (panel == 1)}alpha {alpha:.3g}, sigma {tail:.2g}",
                "mode": "markers",
                "x": picks + 1,
                "y": np.arange(len(picks)) // _PRIOR_LENGTH + 1,
                "yaxis": f"y{panel}",
                "marker": {"symbol": "square", "size": 4},
                "hovertemplate": "List %{y} names item %{x}<extra></extra>",
            }
        )
        layout[f"yaxis{panel if panel > 1 else ''}"] = {
            "autorange": "reversed",
            "title": {"text": "List"},
        }
    caption = (
        f"Each panel shows {_PRIOR_LISTS} top-{_PRIOR_LENGTH} lists drawn from the model before it "
        "sees any data. The further right a panel reaches, the more new items keep turning up."
    )
    return Chart("prior", "Draws from the prior", data, layout, caption)


kind = Nonparametric()
