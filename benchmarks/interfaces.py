"""Time each feature through the library, the command, the API and its page:

    python -m benchmarks.interfaces [--seed N] [--size small|large] [FEATURE ...]

The inputs are drawn afresh from the seed. Times are wall seconds with compiled kernels, and take in
all that the user waits for: a command's start-up and reading, a run's queueing and storing, and a
page until its last chart is drawn.
"""

import argparse
import json
import shutil
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

import inference
import rankweb
from inference.clock import clock
from tests.installation import Installation, wait_for

BALLOTS = {"small": (800, 8), "large": (300_000, 14)}  # ballots and candidates
POSETS = {"small": (12, 6), "large": (300, 12)}  # items and relations
STUDIES = {"small": (20, 5, 2), "large": (2000, 50, 20)}  # points, posets of each size, repeats
FITS = {
    "plackett-luce": inference.fit_plackett_luce,
    "groups": inference.fit_groups,
    "mallows": inference.fit_mallows,
    "mallows:3": inference.fit_mallows,
    "nonparametric": inference.fit_nonparametric,
    "mixture": inference.fit_mixture,
    "compare": inference.compare_models,
}
ALL_DRAWN = "[...document.querySelectorAll('plotly-chart')].every((c) => c.querySelector('svg'))"


def timed(action):
    """Return the time of one slow call, or the median of a few quick ones, and the last value."""
    times = []
    while len(times) < 3 and sum(times) < 3:
        started = clock()
        value = action()
        times.append(clock() - started)
    return statistics.median_low(times), value


def write_ballots(path, count, items, rng):
    """A cast vote record from four camps, whose voters stop after a few ranks."""
    weights = rng.gamma(0.8, size=(4, items)) + 0.02
    lengths = rng.geometric(0.25, count)
    names = [f"Candidate {letter}" for letter in "ABCDEFGHIJKLMN"[:items]]
    rankings, _ = inference.simulate_mixture(
        weights, count, length=lengths, items=names, seed=int(rng.integers(2**31))
    )
    cells = np.full((count, items), "", object)
    cells[np.arange(items) < rankings.lengths[:, None]] = np.array(names, object)[rankings.picks]
    header = ",".join(f"Rank {rank + 1}" for rank in range(items))
    path.write_text("\n".join([header, *map(",".join, cells)]))
    return names


def sparse_poset(items, relations, rng):
    order = rng.permutation(items)
    return order[np.sort([rng.choice(items, 2, replace=False) for _ in range(relations)])].tolist()


class Trial:
    """One size of input, before a running installation and a signed-in tab."""

    def __init__(self, site, tab, size, rng):
        self.site, self.tab, self.size, self.rng = site, tab, size, rng
        self.file = site.folder / f"{size}.csv"
        self.items = write_ballots(self.file, *BALLOTS[size], rng)
        self.rankings, self.dataset = self.read(), self.upload()

    def read(self):
        return inference.read_rankings(self.file, lists="top")

    def upload(self):
        files = {"file": (self.file.name, self.file.read_bytes())}
        pk = self.site.post("/datasets", files=files, data={"lists": "top"})["id"]
        while not self.site.api.get(f"/datasets/{pk}").json()["ready"]:
            time.sleep(0.02)
        return pk

    def launch(self, kind, params):
        pk = self.site.launch(kind, **params)
        while (run := self.site.run(pk))["status"] in ("queued", "running"):
            time.sleep(0.01 + 0.05 * (run["progress"] > 0))
        assert run["status"] == "succeeded", run["error"]
        return pk

    def show(self, address):
        self.tab.goto(address)
        self.tab.wait_for_function(f"() => {ALL_DRAWN}")

    def measure(self, name, call, arguments, send, folder="runs"):
        try:
            library = timed(call)[0]
        except inference.TooBigError as refusal:
            return f"| {name} | {self.size} | {refusal} | | | |"
        command = timed(lambda: self.site.command(*map(str, arguments)))[0]
        api, pk = timed(send)
        page = timed(lambda: self.show(f"/{folder}/{pk}/"))[0]
        cells = " | ".join(f"{seconds:.2g}" for seconds in (library, command, api, page))
        return f"| {name} | {self.size} | {cells} |"

    def reading(self):
        return self.measure("read", self.read, ["inspect", self.file], self.upload, "datasets")

    def fit(self, name):
        kind, _, clusters = name.partition(":")
        params = {"clusters": int(clusters)} if clusters else {}
        return self.measure(
            name,
            lambda: FITS[name](self.rankings, **params),
            ["fit", kind, self.file, "--lists=top", *(f"--{k}={v}" for k, v in params.items())],
            lambda: self.launch(kind, params | {"dataset": self.dataset}),
        )

    def questions(self):
        a, b, c = self.items[:3]
        count = BALLOTS[self.size][0]
        fit = inference.fit_groups(self.rankings, clusters=4)
        run = self.launch("groups", {"dataset": self.dataset, "clusters": 4})
        saved = self.site.folder / f"{self.size}-fit"
        self.site.command("fit", "groups", self.file, "--lists=top", "--clusters=4", "--out", saved)
        poset = f"{a} > {b}\n{a} > {c}"
        for kind, call, arguments, params in [
            ("ask", partial(inference.ask, fit, poset, self.rankings), [poset], {"edges": poset}),
            ("predict", partial(inference.predict, fit, [a, b]), [a, b], {"choices": [a, b]}),
            (
                "simulate",
                partial(inference.simulate, fit, count),
                [f"--count={count}"],
                {"count": count},
            ),
        ]:
            send = partial(self.launch, kind, params | {"run": run})
            yield self.measure(kind, call, [kind, saved, *arguments], send)

    def posets(self):
        m, relations = POSETS[self.size]
        edges, model = sparse_poset(m, relations, self.rng), {"phi": 0.7, "time_limit": 10}
        question, given = edges[:2], edges[2:]
        for kind, function, posets in [
            ("poset-probability", inference.poset_probability, {"edges": edges}),
            (
                "poset-conditional",
                inference.conditional_probability,
                {"edges": question, "given": given},
            ),
            ("poset-marginals", inference.poset_marginals, {"edges": edges}),
        ]:
            call, params = (
                partial(function, *posets.values(), m, **model),
                posets | model | {"m": m},
            )
            send = partial(self.launch, kind, params)
            yield self.measure(kind, call, ["run", kind, json.dumps(params)], send)

    def start(self, study, params):
        pk = self.site.post("/experiments", json={"study": study, "params": params})["id"]
        while True:
            runs = self.site.api.get(f"/experiments/{pk}").json()["runs"]
            if not runs["queued"] + runs["running"]:
                assert runs["succeeded"] == runs["total"], runs
                return pk
            time.sleep(0.1)

    def studies(self):
        query = {"m": 12, "edges": sparse_poset(12, 6, self.rng)}
        points, posets, repeats = STUDIES[self.size]
        grid = {"phi": np.linspace(0.01, 1, points).tolist()}
        for study, params in {
            "sweep": {"kind": "poset-probability", "params": query, "grid": grid},
            "cover-width": {"count": posets, "seed": int(self.rng.integers(1000))},
            "speed-up": {"threads": [1, 2], "repeats": repeats, "seconds": 0.3},
        }.items():
            options = [
                f"--{name}={value if isinstance(value, str) else json.dumps(value)}"
                for name, value in params.items()
            ]
            call, send = partial(rankweb.study, study, **params), partial(self.start, study, params)
            yield self.measure(study, call, ["study", study, *options], send, "experiments")

    def rows(self, features):
        if "read" in features:
            yield self.reading()
        yield from (self.fit(kind) for kind in FITS if kind in features)
        if "questions" in features:
            yield from self.questions()
        if "posets" in features:
            yield from self.posets()
        if "studies" in features:
            yield from self.studies()


def start_up(site):
    (site.folder / "poset.txt").write_text("milk > tea > coffee")
    for arguments in ("--help", "fit --help", "prob poset.txt --phi 0.5", "token", "login"):
        seconds = timed(lambda arguments=arguments: site.command(*arguments.split()))[0]
        print(f"rankweb {arguments}: {seconds:.2g} s", flush=True)


def first_start():
    """A new store on a machine with no compiled kernel."""
    with tempfile.TemporaryDirectory() as scratch, Installation(Path(scratch), "", "") as site:
        kernels = Path(scratch, "kernels")
        site.env |= {"NUMBA_CACHE_DIR": str(kernels), "RANKWEB_PRECOMPILE": "true"}
        steps = {
            "serving, with a token": site.serve,
            "first poset": lambda: site.ended(site.launch("poset-probability", poset=1, phi=0.5)),
            "the rest compiled": lambda: wait_for(lambda: any(kernels.glob("compiled-*")), 600),
            "first groups": lambda: site.ended(site.launch("groups", dataset=1)),
            "first mixture": lambda: site.ended(site.launch("mixture", dataset=1)),
        }
        for name, step in steps.items():
            started = clock()
            step()
            print(f"{name}: {clock() - started:.2g} s", flush=True)


def main():
    every = ["first-start", "start-up", "read", *FITS, "questions", "posets", "studies"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="*", default=every, help=", ".join(every))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--size", choices=BALLOTS)
    options = parser.parse_args()
    if "first-start" in options.features:
        first_start()
    with (
        tempfile.TemporaryDirectory() as scratch,
        Installation(Path(scratch), "", "") as site,
        sync_playwright() as playwright,
    ):
        site.serve()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(base_url=site.url)
        tab.goto(site.command("login"))
        if "start-up" in options.features:
            start_up(site)
        print("| Feature | Size | Library | Command | API | Page |\n|---|---|--:|--:|--:|--:|")
        for size in [options.size] if options.size else BALLOTS:
            trial = Trial(site, tab, size, np.random.default_rng(options.seed))
            for row in trial.rows(options.features):
                print(row, flush=True)


if __name__ == "__main__":
    main()
