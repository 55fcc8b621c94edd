"""Side by side with the R samplers: python -m benchmarks.r_samplers

It needs R with the packages PLMIX and BayesMallows, and the reference data beside the checkout.
Each side has one thread. R's set-up is left out, by timing a longer run against a shorter one.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import inference
from benchmarks.mallows import timed
from benchmarks.plackett_luce_college import PEOPLE, applications
from inference.packing import pack_for_fit
from inference.plackett_luce.kernels.sufficient_statistics import ONE_CLUSTER
from inference.plackett_luce.samplers.finite import FiniteChain
from inference.stepwise import generators

TIMING = """
took <- function(n) system.time(capture.output(run(n)))[["elapsed"]]
cat((took({steps} + 3) - took(3)) / {steps})
"""
PLMIX = """
suppressMessages(library(PLMIX))
orders <- as.matrix(read.csv(commandArgs(TRUE)[1], header = FALSE))
class(orders) <- c("top_ordering", "matrix")
run <- function(n) gibbsPLMIX(orders, ncol(orders), {clusters}, n_iter = n, n_burn = 1)
"""
BAYES_MALLOWS = """
library(BayesMallows)
data <- setup_rank_data({data})
run <- function(n) compute_mallows(data, model_options = set_model_options(metric = "kendall"),
                                   compute_options = set_compute_options(nmc = n))
"""
RANKS = 'rankings = as.matrix(read.csv(commandArgs(TRUE)[1], header = FALSE, na.strings = "0"))'
PAIRS = "preferences = read.csv(commandArgs(TRUE)[1])"
DEFAULT_ITERATIONS = 2000


def r_step(script, steps, file):
    """Return the seconds of one of a sampler's steps."""
    command = ["Rscript", "-e", script + TIMING.format(steps=steps), str(file)]
    return float(subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout)


def write_matrix(rankings, path, *, ranks=False):
    """A row for each person: items from 1 by place, or places by item. A gap is 0."""
    rows = np.repeat(np.arange(len(rankings.counts)), rankings.lengths)
    places = np.arange(len(rows)) - rankings.starts[rows]
    columns, cells = (rankings.picks, places) if ranks else (places, rankings.picks)
    matrix = np.zeros((len(rankings.counts), len(rankings.items)), int)
    matrix[rows, columns] = cells + 1
    np.savetxt(path, np.repeat(matrix, rankings.counts, axis=0), "%d", ",")
    return path


def our_sweep(rankings, clusters, sweeps=200):
    """Return the seconds of a sweep of the same Gibbs sampler, from the same kind of start."""
    packed, (rng,) = pack_for_fit(rankings), generators(0, "benchmark", 1)
    labels = np.zeros(rankings.total, np.int32) if clusters > 1 else ONE_CLUSTER
    weights = rng.standard_gamma(1.0, (clusters, packed.width))
    chain = FiniteChain(packed.table, rng, labels, np.full(clusters, 1 / clusters), weights)
    return timed(lambda: [chain.sweep() for _ in range(sweeps)], repeats=2)[1] / sweeps


def report(what, theirs, ours):
    print(f"| {what} | {theirs:.3g} s | {ours * 1e3:.3g} ms | {theirs / ours:,.1f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared/data")
    data = parser.parse_args().data
    dublin = inference.read_rankings(data / "preflib/irish_00001-00000002.soi", lists="top")
    beaches, college = data / "pairwise/beaches.csv", applications(0, PEOPLE, "top")[0]
    print("| | In R | rankweb | Ratio |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "lists.csv")
        for name, rankings, clusters, steps in [
            ("Dublin West", dublin, 1, 20),
            ("Dublin West", dublin, 4, 20),
            ("College", college, 26, 2),
        ]:
            theirs = r_step(PLMIX.format(clusters=clusters), steps, write_matrix(rankings, file))
            report(f"PLMIX: {name}, {clusters}", theirs, our_sweep(rankings, clusters))
        for name, rankings, given, path, steps in [
            ("Dublin West", dublin, RANKS, write_matrix(dublin, file, ranks=True), 200),
            ("Beaches", inference.read_rankings(beaches), PAIRS, beaches, 20_000),
        ]:
            theirs = DEFAULT_ITERATIONS * r_step(BAYES_MALLOWS.format(data=given), steps, path)
            ours = timed(inference.fit_mallows, rankings, threads=1, repeats=3)[1]
            report(f"BayesMallows: {name}", theirs, ours)


if __name__ == "__main__":
    main()
