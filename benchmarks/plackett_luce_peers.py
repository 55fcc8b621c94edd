"""Other programs' maximum-likelihood fits. Each is timed on its fit alone, with its input ready."""

import csv
import importlib.util
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator

import numpy as np

from inference.arrays import Floats
from inference.rankings import Rankings

COX = """
library(survival)
rows <- read.csv(commandArgs(TRUE)[1])
rows$item <- factor(rows$item)
seconds <- system.time(
  fit <- coxph(Surv(place, won) ~ item + strata(list), rows, weights = count,
               ties = "breslow", robust = FALSE)
)[["elapsed"]]
cat(seconds, 0, format(coef(fit), digits = 15))
"""


def rows_of(rankings: Rankings) -> Iterator[tuple[list[int], list[int], int]]:
    """Yield each row's order, the items that it ranks below all of those, and its count."""
    everything = range(len(rankings.items) if rankings.lists == "top" else 0)
    for picks, count in zip(
        np.split(rankings.picks, rankings.starts[1:-1]), rankings.counts, strict=True
    ):
        order = picks.tolist()
        yield order, [item for item in everything if item not in order], int(count)


def shares(logs: Floats) -> Floats:
    return np.exp(logs) / np.exp(logs).sum()


def fit_choix(rankings: Rankings) -> tuple[float, Floats] | None:
    """Return choix's seconds and shares. It takes no counts, so lists are repeated."""
    if not importlib.util.find_spec("choix"):
        return None
    import choix

    data: list[object] = []
    for order, lower, count in rows_of(rankings):
        choices = [(item, order[at + 1 :] + lower) for at, item in enumerate(order)]
        data += count * ([c for c in choices if c[1]] if rankings.lists == "top" else [order])
    fit = choix.ilsr_top1 if rankings.lists == "top" else choix.ilsr_rankings
    started = time.perf_counter()
    logs = fit(len(rankings.items), data)
    return time.perf_counter() - started, shares(logs)


def fit_coxph(rankings: Rankings) -> tuple[float, Floats] | None:
    """Return the seconds and shares of R's Cox model, with a stratum for each distinct list."""
    if not shutil.which("Rscript"):
        return None
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
        table = csv.writer(file)
        table.writerow(["list", "item", "place", "won", "count"])
        for row, (order, lower, count) in enumerate(rows_of(rankings)):
            for at, item in enumerate(order + lower):
                table.writerow([row, item, min(at, len(order)) + 1, int(at < len(order)), count])
        file.flush()
        done = subprocess.run(
            ["Rscript", "-e", COX, file.name], capture_output=True, text=True, check=True
        )
    seconds, *logs = map(float, done.stdout.split())
    return seconds, shares(np.array(logs))
