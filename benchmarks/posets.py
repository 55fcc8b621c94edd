"""Speed, reach and accuracy of poset inference: python -m benchmarks.posets [SECTION ...]

It reads the reference data beside the checkout, and needs `java` for the baseline. With the
defaults it takes about a quarter of an hour on two cores, which it should have to itself.
"""

import argparse
import json
import math
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

import psutil

from inference.errors import TooBigError
from inference.formats import read_poset
from inference.posets import Poset, poset_forecast, poset_probability, random_queries
from tests.installation import Installation

BASELINE = Path(__file__).with_name("PaperRimdp.java")
TIME_LIMIT = 10


def ask(query, **options):
    return poset_probability(query["edges"], query["m"], phi=query["phi"], **options)


def foresee(query, **options):
    return poset_forecast(query["edges"], query["m"], phi=query["phi"], **options)


def read(options, name="paper"):
    lines = (options.data / f"posets/{name}.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def shuffled(queries):
    return random.Random(0).sample(queries, len(queries))


def relative_error(log, known):
    """Under 1, the log's own error is the probability's relative error."""
    return abs(log - known) / max(abs(known), 1)


def baseline_work(query):
    """Count the baseline's insertions, to skip posets far outside the window that is compared."""
    covers = Poset.from_relations(map(tuple, query["edges"])).covers()
    spans = [sorted(cover) for cover in covers]
    work = 0
    for placed in range(1, query["m"]):
        tracked = {early for early, late in spans if early < placed <= late}
        work += placed * math.perm(placed, len(tracked)) / 2 ** max(len(tracked) - 3, 0)
    return work


def speed(options):
    """Against the paper's RIMDP, on posets that take it 1 to 20 s; one thread each."""
    if not shutil.which("java"):
        print("  skipped: there is no java")
        return
    queries = shuffled([q for q in read(options) if 3e7 < baseline_work(q) < 2e9])
    command = ["java", "-Xmx8g", str(BASELINE), "1", "20"]
    ratios = {"auto": [], "rimdp": []}
    until = time.monotonic() + options.baseline_seconds
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as java:
        for query in queries:
            if time.monotonic() > until:
                break
            print(json.dumps(query, separators=(",", ":")), file=java.stdin, flush=True)
            _, _, log, seconds = java.stdout.readline().split()
            if log == "limit" or not 1 <= float(seconds) <= 20:
                continue
            for method, found in ratios.items():
                answers = [ask(query, method=method, threads=1) for _ in range(5)]
                assert relative_error(answers[0].log_probability, query["log_probability"]) < 1e-9
                found.append(float(seconds) / statistics.median(a.seconds for a in answers))
    for method, found in ratios.items():
        if found:
            print(
                f"  {method}: {statistics.geometric_mean(found):,.0f} times as fast "
                f"(geometric mean of {len(found)}; {min(found):,.0f} to {max(found):,.0f})"
            )


def workload(options):
    """The paper's recipe with a time limit of 10 s: the reference file, then a fresh seed."""
    fresh = list(random_queries(seed=options.seed))
    for name, queries in (("reference", read(options)), (f"seed {options.seed}", fresh)):
        answered = []
        for query in queries[:: options.every]:
            try:
                answered.append((query, ask(query, time_limit=TIME_LIMIT)))
            except TooBigError as error:
                print(f"  {query['id']}: {error}")
        _report_workload(name, len(queries[:: options.every]), answered)


def _report_workload(name, asked, answered):
    seconds = [answer.seconds for _, answer in answered]
    exact = sum(answer.exact for _, answer in answered)
    print(
        f"  {name}: {len(answered)} of {asked} answered, {exact} exactly ({exact / asked:.1%}); "
        f"median {statistics.median(seconds) * 1000:.2f} ms, longest {max(seconds):.1f} s, "
        f"{sum(seconds):.0f} s in all; largest standard error "
        f"{max(answer.stderr for _, answer in answered):.4f}"
    )
    print(f"    methods: {dict(Counter(answer.method for _, answer in answered))}")
    known = [(q, a) for q, a in answered if a.exact and q.get("stderr") == 0]
    if known:
        worst = max(relative_error(a.log_probability, q["log_probability"]) for q, a in known)
        print(f"    largest relative error of {len(known)} known logs: {worst:.1e}")


def coverage(options):
    """With exact methods off, how often the 95% interval holds the known answer."""
    errors, stderrs, refused = [], [], 0
    for query in shuffled([query for query in read(options) if query["stderr"] == 0]):
        if len(errors) == options.estimates:
            break
        try:
            answer = ask(query, method="estimate", time_limit=TIME_LIMIT)
        except TooBigError:
            refused += 1
            continue
        if not answer.exact:
            errors.append(abs(answer.log_probability - query["log_probability"]) / answer.stderr)
            stderrs.append(answer.stderr)
    print(
        f"  {sum(error <= 1.96 for error in errors)} of {len(errors)} held; the worst was "
        f"{max(errors):.1f} standard errors off; largest standard error {max(stderrs):.4f}; "
        f"{refused} not confirmed"
    )


def structured(options):
    """Series-parallel posets, polytrees, chains and extreme phi."""
    pairs = [(query, ask(query)) for query in read(options, "structured")]
    worst = max(relative_error(a.log_probability, q["log_probability"]) for q, a in pairs)
    query, slowest = max(pairs, key=lambda pair: pair[1].seconds)
    print(
        f"  {sum(answer.exact for _, answer in pairs)} of {len(pairs)} exact; largest relative "
        f"error {worst:.1e}; longest {slowest.seconds:.3f} s ({query['id']})"
    )


def _long_runs(options, method, count):
    def long(query):
        try:
            return 1.2 < foresee(query, method=method, threads=1, time_limit=2).seconds < 3
        except TooBigError:
            return False

    found = filter(long, shuffled(read(options)))
    return [query for query, _ in zip(found, range(count), strict=False)]


def threads(options):
    """Two threads against one, on runs over a second; the better of two tries each."""
    for method in ("sweep", "rimdp", "estimate"):
        gains, same = [], True
        for query in _long_runs(options, "sweep" if method == "estimate" else method, options.long):
            runs = [ask(query, method=method, threads=count) for count in (1, 2, 1, 2)]
            one, two = (min(run.seconds for run in runs[start::2]) for start in (0, 1))
            gains.append(one / two)
            same &= len({run.log_probability for run in runs}) == 1
        listed = ", ".join(f"{gain:.2f}" for gain in gains)
        print(f"  {method}: {statistics.geometric_mean(gains):.2f} ({listed}); same digits: {same}")


def _peak_growth(query, **options):
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch():
        while not done.wait(0.002):
            sizes.append(process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        ask(query, **options)
    finally:
        done.set()
        watcher.join()
    return max(sizes) - sizes[0]


def memory(options):
    """Growth of resident memory, against the forecast and against a limit of half of that."""
    for method in ("sweep", "rimdp"):
        for query in _long_runs(options, method, options.long):
            forecast = foresee(query, method=method).memory
            used = _peak_growth(query, method=method)
            limited = _peak_growth(query, memory_limit=forecast // 2, time_limit=TIME_LIMIT)
            print(
                f"  {query['id']} by {method}: {used / 1e6:,.0f} MB, {used / forecast:.2f} of the "
                f"forecast; under the limit, {limited / (forecast // 2):.2f} of it"
            )


def counts(options):
    """Linear extensions of the posets whose count is known."""
    files = json.loads((options.data / "data/expected.json").read_text())["files"]
    for name, facts in files.items():
        if known := facts.get("linear_extensions"):
            answer = poset_probability(read_poset(options.data / "data" / name), phi=1)
            if answer.exact:
                verdict = "right" if answer.linear_extensions == known else "WRONG"
            else:
                low, high = map(float, answer.linear_extensions_interval)
                verdict = "inside its interval" if low <= int(known) <= high else "OUTSIDE"
            print(f"  {name}: {verdict}, by {answer.method} in {answer.seconds:.3g} s")


def interfaces(options):
    """Wall time for the same 250 posets of 30 items through the library, command and worker."""
    queries = read(options)[: 250 : options.every]
    started = time.perf_counter()
    for query in queries:
        ask(query)
    print(f"  library: {time.perf_counter() - started:.2f} s for {len(queries)}")
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder)) as app:
        for chosen in (queries[:1], queries):
            (Path(folder) / "queries.jsonl").write_text("\n".join(map(json.dumps, chosen)))
            started = time.perf_counter()
            app.command("prob", "queries.jsonl", "--json")
            print(
                f"  command, with start-up: {time.perf_counter() - started:.2f} s for {len(chosen)}"
            )
        app.serve()
        for chosen in (queries[:20], queries):  # the first round warms the worker
            started = time.perf_counter()
            runs = [app.launch("poset-probability", **query) for query in chosen]
            assert all(app.ended(run)["status"] == "succeeded" for run in runs)
        print(f"  API and worker: {time.perf_counter() - started:.2f} s for {len(queries)}")


SECTIONS = (speed, workload, coverage, structured, threads, memory, counts, interfaces)


def main():
    sections = {section.__name__: section for section in SECTIONS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(sections)} (default: all)")
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared")
    parser.add_argument("--seed", type=int, default=2, help="of the fresh workload")
    parser.add_argument("--every", type=int, default=1, help="take every n-th poset of a workload")
    parser.add_argument("--baseline-seconds", type=float, default=150, help="spent on the baseline")
    parser.add_argument("--estimates", type=int, default=200, help="intervals checked")
    parser.add_argument("--long", type=int, default=3, help="long runs for threads and memory")
    options = parser.parse_args()
    if unknown := set(options.sections) - sections.keys():
        parser.error(f"there is no section {min(unknown)}")
    sys.stdout.reconfigure(line_buffering=True)
    for method in ("sweep", "rimdp", "estimate"):  # load the kernels before memory is measured
        ask(next(random_queries()), method=method)
    for name in options.sections or sections:
        print(f"{name}: {sections[name].__doc__}")
        sections[name](options)


if __name__ == "__main__":
    main()
