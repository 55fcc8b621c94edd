"""Speed and accuracy of the Plackett-Luce models, with default settings, beside their targets.

    pip install choix; apt install r-cran-survival     # peers; one that is missing is left out
    python -m benchmarks.plackett_luce [PART ...] [--data FOLDER] [--people N] [--seeds N]

The parts are listed under --help. All but `files` run by default, in about ten minutes on two
cores. FOLDER holds the real files and `fits.json`. Times leave out compilation.
"""

import argparse
import json
import multiprocessing
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.plackett_luce_college import (
    ITEMS,
    LENGTH,
    PEOPLE,
    applications,
    log_chances,
    oracle_labels,
)
from benchmarks.plackett_luce_peers import fit_choix, fit_coxph
from inference import plackett_luce as models
from inference.errors import InputError
from inference.formats import read_rankings
from inference.packing import pack_for_fit
from inference.plackett_luce.models.mixture import start_chain
from inference.progress import silent
from inference.rankings import Lists, Question, Rankings
from inference.stepwise import generators, run_side_by_side

ARI_GAPS: dict[Lists, float] = {"top": 0.03, "open": 0.06}
HELD_OUT = {"Dublin West": ("00000002", -6.76), "Meath": ("00000003", -8.75)}


def report(what: str, figure: str, target: str, met: bool) -> None:
    print(f"| {what} | {figure} | {target} | {'met' if met else 'MISSED'} |", flush=True)


def fastest(work: Callable[[], object], repeats: int, clock: Callable[[], float]) -> float:
    times = []
    for _ in range(repeats):
        started = clock()
        work()
        times.append(clock() - started)
    return min(times)


@cache
def numpy_step() -> float:
    """The yardstick: the seconds that plain numpy takes to assign 53,757 lists to 26 clusters."""
    rng = np.random.default_rng(0)
    weights, picks = rng.dirichlet(np.ones(ITEMS), 26), rng.integers(ITEMS, size=(PEOPLE, LENGTH))

    def step() -> object:
        return (log_chances(picks, weights) + rng.gumbel(size=(PEOPLE, 26))).argmax(axis=1)

    seconds = fastest(step, 5, time.process_time)
    print(f"| The numpy step | {seconds * 1e3:.0f} ms | | |")
    return seconds


def maximum(options: argparse.Namespace) -> None:
    fits = json.loads((options.data / "fits.json").read_text())
    for known in fits["plackett_luce_maximum_likelihood"]:
        rankings = read_rankings(options.data / known["file"], lists=known["lists"])
        fit, name = (
            models.fit_plackett_luce(rankings),
            f"{Path(known['file']).stem}, {known['lists']}",
        )
        error = max(
            abs(w / known["weights"][k] - 1) for k, w in zip(fit.items, fit.weights, strict=True)
        )
        ours = fastest(partial(models.fit_plackett_luce, rankings), 7, time.perf_counter)
        report(
            name, f"{ours * 1e3:.1f} ms, weights within {error:.0e}", "same values", error < 1e-6
        )
        for peer, run, target in (("choix", fit_choix, 100), ("coxph", fit_coxph, 20)):
            if answer := run(rankings):
                seconds, weights = answer
                np.testing.assert_allclose(weights, fit.weights, rtol=1e-4)
                figure = f"{seconds / ours:,.0f} times its {seconds:.2f} s"
                report(
                    f"{name}, against {peer}", figure, f"{target} times", seconds > target * ours
                )


class CollegeFit(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    ari: float
    oracle_ari: float


def _fit_college(seed: int, people: int, lists: Lists) -> CollegeFit:
    rankings, labels, weights = applications(seed, people, lists)
    cpu = time.process_time()
    fit = models.fit_mixture(rankings)
    started = time.perf_counter()
    assert fit.diagnostics
    seconds = fit.seconds + time.perf_counter() - started
    cpu = time.process_time() - cpu
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    answers = (fit.assignments, oracle_labels(rankings, labels, weights))
    return CollegeFit(
        seconds, cpu, megabytes, *(models.adjusted_rand_index(a, labels) for a in answers)
    )


@cache
def fit_college(seed: int, people: int, lists: Lists) -> CollegeFit:
    """Fit in a process of its own, whose peak memory is then this fit's."""
    assert models.fit_mixture(applications(0, 100, lists)[0], sweeps=20)  # fill the kernel cache
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(_fit_college, seed, people, lists).result()


def college(options: argparse.Namespace) -> None:
    for lists, gap in ARI_GAPS.items():
        for seed in range(options.seeds):
            fit, name = fit_college(seed, options.people, lists), f"College, {lists}, seed {seed}"
            steps = fit.seconds / numpy_step()
            figure = f"{fit.seconds:.1f} s ({fit.cpu_seconds:.0f} s of CPU) = {steps:.0f} steps"
            figure += f", {fit.megabytes:.0f} MB"
            report(name, figure, "200 steps, 1 GB", steps <= 200 and fit.megabytes < 1000)
            figure = f"{fit.ari:.3f}, the oracle {fit.oracle_ari:.3f}"
            report(f"{name}: ARI", figure, f"within {gap}", fit.oracle_ari - fit.ari <= gap)


def sweep(options: argparse.Namespace) -> None:
    for lists in ARI_GAPS:
        packed = pack_for_fit(applications(0, options.people, lists)[0], unseen=lists == "open")
        (chain,) = run_side_by_side(
            [start_chain(packed, *generators(0, "sweep", 1))], 1, silent, ""
        )
        for _ in range(2):  # the first half settles, and the second is timed
            started = time.process_time()
            for _ in range(500):
                chain.sweep()
            seconds = (time.process_time() - started) / 500
        share = numpy_step() / seconds
        figure = f"{seconds * 1e3:.2f} ms = 1/{share:.1f} step, with {len(chain.sizes)} clusters"
        report(f"One sweep, {lists}", figure, "1/20 step", share >= 20)


def scaling(options: argparse.Namespace) -> None:
    small, large = (fit_college(0, options.people * times, "top") for times in (1, 10))
    slower, larger = large.seconds / small.seconds, large.megabytes / small.megabytes
    figure = f"{slower:.1f} times the time, {larger:.1f} times the memory, ARI {large.ari:.3f}"
    report("Ten times the lists", figure, "12 times", max(slower, larger) <= 12)


def ballots(options: argparse.Namespace) -> None:
    for name, (number, target) in HELD_OUT.items():
        rankings = read_rankings(options.data / f"preflib/irish_00001-{number}.soi", lists="top")
        train, test = models.split_rankings(rankings)
        fit = models.fit_mixture(train)
        score = fit.mean_score(test)
        figure = f"{score:.3f}, in {fit.seconds:.1f} s"
        report(f"Held-out score, {name}", figure, str(target), score >= target)


def groups(options: argparse.Namespace) -> None:
    known = json.loads((options.data / "fits.json").read_text())["finite_mixture_best_known"]
    rankings = read_rankings(options.data / known["file"], lists=known["lists"])
    for clusters, best in known["log_likelihood_by_clusters"].items():
        fit = models.fit_groups(rankings, clusters=int(clusters))
        figure = f"{fit.log_likelihood:.2f}, in {fit.seconds:.1f} s"
        report(f"{clusters} groups", figure, f"{best} within 1", fit.log_likelihood > best - 1)


def _readings(path: Path, **answers: Any) -> list[Rankings]:
    """Read a file in every way that its lists allow, with the first answer to other questions."""
    try:
        rankings = read_rankings(path, **answers)
        rankings.require_lists()
    except Question as question:
        choices = list(question.choices)[: None if question.option == "lists" else 1]
        return [r for c in choices for r in _readings(path, **answers, **{question.option: c})]
    except InputError:
        return []
    return [rankings]


def files(options: argparse.Namespace) -> None:
    """Send every real file through every model that applies."""
    for path in sorted(options.data.glob(options.only)):
        for rankings in _readings(path) if path.parent.name != "posets" else []:
            fits: list[Any] = [models.fit_plackett_luce, models.fit_groups]
            fits.append(partial(models.fit_mixture, sweeps=options.sweeps))
            if rankings.lists != "subset":
                fits.append(partial(models.fit_nonparametric, sweeps=options.sweeps))
            done = [fit(rankings) for fit in fits]
            numbers = [
                [f.weights, f.lower, f.upper, *f.traces.values(), f.score(rankings)] for f in done
            ]
            finite = all(np.isfinite(array).all() for arrays in numbers for array in arrays)
            times = ", ".join(f"{f.seconds:.1f}{'' if f.verdict.trusted else '?'}" for f in done)
            figure = f"{times} s; {len(done[1].shares)} groups, {len(done[2].shares)} clusters"
            report(f"{path.parent.name}/{path.name}, {rankings.lists}", figure, "no NaN", finite)


PARTS = {part.__name__: part for part in (maximum, sweep, college, scaling, ballots, groups, files)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared/data")
    parser.add_argument("--people", type=int, default=PEOPLE, help="the college's applicants")
    parser.add_argument("--seeds", type=int, default=3, help="how many colleges")
    parser.add_argument("--only", default="*/*", help="for `files`: a pattern of paths in FOLDER")
    parser.add_argument("--sweeps", type=int, default=2000, help="for `files`")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    print("| | Measured | Target | |\n|---|---|---|---|")
    for name in options.parts or list(PARTS)[:-1]:
        PARTS[name](options)


if __name__ == "__main__":
    main()
