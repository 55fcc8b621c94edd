"""One Plackett-Luce model as a kind of run."""

from dataclasses import asdict

import numpy as np
from pydantic import Field

from experiments.display import Chart, Column, Formatted, Table
from experiments.kinds.base import Outcome, Result
from experiments.kinds.common import fit_display
from experiments.kinds.common.fitting import Arrays, FitKind, SamplerParams, by_label
from inference.plackett_luce import PlackettLuceFit
from inference.plackett_luce.fits import summarise
from inference.plackett_luce.optimisers.runaways import CAUSES


class PlackettLuceParams(SamplerParams):
    posterior: bool = Field(
        default=False,
        title="Also sample the posterior",
        description="Adds Bayesian estimates, and draws to download. It takes a few seconds.",
    )


class PlackettLuce(FitKind[PlackettLuceParams, PlackettLuceFit]):
    name = "plackett-luce"
    title = "Rank the items"
    summary = "Give each item one strength for everyone, with its margin of error (Plackett-Luce)."
    order = 10
    function = "fit_plackett_luce"
    measures = {"log_likelihood": "Log-likelihood"}
    example = {"posterior": True, "sweeps": 100}
    Params = PlackettLuceParams

    def describe(self, fit: PlackettLuceFit) -> tuple[Result, Arrays]:
        result: Result = {
            "estimate": "posterior mean" if fit.runaways else "maximum likelihood",
            "log_likelihood": fit.log_likelihood,
            "weights": by_label(fit.items, fit.weights),
            "stderr": by_label(fit.items, fit.stderr),
            "stderr_against_first_item": by_label(fit.items, fit.stderr_against(fit.items[0])),
            "runaways": fit.runaways and asdict(fit.runaways),
        }
        if fit.posterior:
            parts = zip(
                ("weights", "lower", "upper"), summarise(fit.posterior.weights), strict=True
            )
            result["posterior"] = {name: by_label(fit.items, values) for name, values in parts}
        return result, {}

    def headline(self, result: Result) -> str:
        item, share = max(result["weights"].items(), key=lambda entry: entry[1])
        return f"{item} leads with {share:.1%}" + " (Bayesian estimate)" * bool(result["runaways"])

    def tables(self, outcome: Outcome) -> list[Table]:
        result = outcome.result
        facts = {
            "Estimate": result["estimate"].capitalize(),
            "Log-likelihood": Formatted(result["log_likelihood"], ",.2f"),
        }
        return [
            _item_table(outcome),
            *_runaway_tables(result),
            *fit_display.sampler_tables(outcome),
            fit_display.summary_table(result, facts),
        ]

    def charts(self, outcome: Outcome) -> list[Chart]:
        return [fit_display.share_chart(outcome), *fit_display.trace_charts(outcome)]


def _item_table(outcome: Outcome) -> Table:
    result = outcome.result
    columns, extra = fit_display.item_columns(result), [result["stderr"]]
    columns.append(Column("Standard error", ".3g", "Of the logarithm of the share"))
    if "posterior" in result and not result["runaways"]:
        extra += result["posterior"].values()
        columns += [Column(f"Posterior {part}", ".2%") for part in ("mean", "from", "to")]
    more = np.array([list(values.values()) for values in extra], np.float64)
    row = fit_display.item_row(result, np.vstack([fit_display.estimates(outcome), more]))
    title = "Items (Bayesian estimates)" if result["runaways"] else "Items"
    return Table("shares", title, columns, list(map(row, range(len(result["items"])))))


def _runaway_tables(result: Result) -> list[Table]:
    if not result["runaways"]:
        return []
    rows = [[item, CAUSES[cause]] for cause, items in result["runaways"].items() for item in items]
    title = "Items with no finite maximum-likelihood weight"
    return [Table("runaways", title, [Column("Item"), Column("Cause")], rows)]


kind = PlackettLuce()
