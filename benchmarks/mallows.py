"""Speed and accuracy of Mallows fits, and of questions to fits: python -m benchmarks.mallows

It reads the reference data beside the checkout, and takes under a minute on two cores, which it
should have to itself. Times leave out compilation and the reading of files.
"""

import argparse
import math
from pathlib import Path

import numpy as np

import inference
from inference.clock import clock
from tests.inference.mallows.planted import plant

PLANTED = [  # kind of evidence, items, people, length
    ("complete", 20, 1000, None),
    ("complete", 200, 1000, None),
    ("top", 50, 20_000, 10),
    ("tied", 20, 2000, 10),
    ("subset", 12, 2000, 5),
    ("subset", 20, 1000, 5),
    ("tied subset", 12, 2000, 6),
    ("pairs", 20, 50_000, None),
    ("judges", 20, 500, 20),
]


def timed(function, *arguments, repeats=1, **options):
    """Return the answer, and the least of the times."""
    least = math.inf
    for _ in range(repeats):
        started = clock()
        answer = function(*arguments, **options)
        least = min(least, clock() - started)
    return answer, least


def real_data(data, threads):
    beaches, dublin = data / "pairwise/beaches.csv", data / "preflib/irish_00001-00000002.soi"
    for name, file, lists, clusters in [
        ("Beaches", beaches, "subset", 1),
        ("Beaches, 2 clusters", beaches, "subset", 2),
        ("Dublin West as top lists", dublin, "top", 1),
        ("Dublin West as top lists, 3 clusters", dublin, "top", 3),
        ("Dublin West as subsets", dublin, "subset", 1),
    ]:
        rankings = inference.read_rankings(file, lists=lists)
        options = {"clusters": clusters, "threads": threads}
        fit, seconds = timed(inference.fit_mallows, rankings, repeats=3, **options)
        print(f"{name}: {seconds:.3f} s, log-likelihood {fit.log_likelihood:.6f} ({fit.search})")


def planted_models(seed, threads, phi=0.7):
    for kind, size, people, length in PLANTED:
        order, rankings, _ = plant(kind, size, people, phi, seed, length)
        fit, seconds = timed(inference.fit_mallows, rankings, threads=threads)
        places = np.argsort(order)[fit.orders[0]]
        wrong = np.triu(places[:, None] > places).sum()
        print(
            f"{kind}, {people:,} people, {size} items, length {length or 'any'}: {seconds:.2f} s "
            f"(forecast {inference.mallows_forecast(rankings).seconds:.2f}), phi {fit.phis[0]:.3f} "
            f"for {phi}, {wrong} pairs misplaced ({fit.search})",
            flush=True,
        )


def questions(data, threads):
    rankings = inference.read_rankings(data / "preflib/irish_00001-00000002.soi", lists="top")
    first, second, third, *_ = rankings.items
    for fitter in (inference.fit_mallows, inference.fit_groups):
        fit = fitter(rankings, clusters=3, threads=threads)
        times = [
            timed(inference.ask, fit, [(first, second), (first, third)], rankings, repeats=3)[1],
            timed(inference.predict, fit, [first, second], repeats=3)[1],
            timed(inference.simulate, fit, 100_000, repeats=3)[1],
        ]
        line = "ask {:.4f} s, predict {:.4f} s, simulate 100,000 lists {:.3f} s".format(*times)
        print(f"Dublin West, {type(fit).__name__} with 3 clusters: {line}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared/data")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    real_data(options.data, options.threads)
    planted_models(options.seed, options.threads)
    questions(options.data, options.threads)


if __name__ == "__main__":
    main()
