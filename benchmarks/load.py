"""Latency, throughput, scale-out and load: python -m benchmarks.load [STACK ...] [--seconds N]"""

import argparse
import random
import statistics
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import psutil

from tests import trials
from tests.installation import wait_for
from tests.services import installation_on

SMALL = {"m": 30, "phi": 0.5, "edges": [[20, 3], [3, 11], [25, 11]]}
FIT = {"kind": "mixture", "dataset": 1, "sweeps": 1500, "hold_out": False}
CLIENTS = 50


def sweep(site, count, kind="poset-probability", **params):
    params = {"kind": kind, "params": params, "grid": {"seed": list(range(count))}}
    return site.post("/experiments", json={"study": "sweep", "params": params})["id"]


def finish(site, experiment):
    """Return the seconds until all of the experiment's runs have succeeded."""
    started = time.perf_counter()
    while True:
        runs = site.api.get(f"/experiments/{experiment}").json()["runs"]
        assert not runs["failed"]
        if runs["succeeded"] == runs["total"]:
            return time.perf_counter() - started
        time.sleep(0.2)


def round_trip(site):
    started = time.perf_counter()
    pk = site.launch("poset-probability", **SMALL)
    while site.run(pk)["status"] != "succeeded":
        time.sleep(0.005)
    return 1000 * (time.perf_counter() - started)


def service_seconds(service):
    """CPU time of a server, with that of its children, living or ended."""
    times = [each.cpu_times() for each in trials.family(service.process)]
    return sum(
        each.user + each.system + each.children_user + each.children_system for each in times
    )


def queue_costs(site, _):
    trials.serve(site)
    finish(site, sweep(site, 20, **SMALL))
    trips = [round_trip(site) for _ in range(40)]
    yield f"Submit to result, median of 40: {statistics.median(trips):.0f} ms"
    services = {"database": site.database, "broker": site.broker} if site.database else {}
    before = {name: service_seconds(service) for name, service in services.items()}
    started = time.perf_counter()
    finish(site, sweep(site, 2000, **SMALL))
    yield f"A queue of 2,000 small runs: {(time.perf_counter() - started) / 2:.1f} ms each"
    for name, service in services.items():
        yield f"CPU of the {name}: {(service_seconds(service) - before[name]) / 2:.2f} ms a run"

    started = time.perf_counter()
    sweep(site, 10_000, **SMALL)
    yield f"Creating a study of 10,000 runs: {time.perf_counter() - started:.1f} s"
    site.python("from django.contrib.auth.models import User; User.objects.create_user('second')")
    token = site.command("token", "--user", "second")
    sweep(site, 10_000, **SMALL)
    site.api.headers["Authorization"] = f"Bearer {token}"
    trips = [round_trip(site) for _ in range(10)]
    yield f"Another user's run behind two of those, worst of 10: {max(trips):.0f} ms"


def scale_out(site, _):
    site.serve("--no-worker")
    times = []
    for _ in range(2):
        site.start("worker", "--cores", "1")
        time.sleep(5)
        finish(site, sweep(site, 4, **FIT))
        times.append(finish(site, sweep(site, 40, **FIT)))
    one, two = times
    yield f"One worker {one:.1f} s, two {two:.1f} s: {one / two:.2f} times as fast"


def _client(site, cookies, number, until):
    """Browse, upload and launch, with a person's pauses."""
    rng, seen = random.Random(number), []
    rows = "".join(",".join(rng.sample("abcdefg", 7)) + "\n" for _ in range(500))
    file = ("lists.csv", ",".join(f"Rank {n}" for n in range(1, 8)) + "\n" + rows)
    pages = ["/", "/runs/", "/datasets/", "/datasets/1/", "/library/", "/experiments/"]
    with httpx.Client(
        base_url=site.url, headers=site.api.headers, cookies=cookies, timeout=120, trust_env=False
    ) as client:
        while time.monotonic() < until:
            action = rng.choices(["browse", "launch", "fit", "upload"], [14, 4, 1, 1])[0]
            run = {"kind": "poset-probability", "params": SMALL}
            if action == "fit":
                run = {"kind": "plackett-luce", "params": {"dataset": 1}}
            if action == "browse":
                answer = client.get(rng.choice(pages))
            elif action == "upload":
                answer = client.post("/api/datasets", files={"file": file})
            elif (answer := client.post("/api/runs", json=run)).is_success:
                pages[6:] = [f"/runs/{answer.json()['id']}/"]
            seen.append((answer.status_code, answer.elapsed.total_seconds()))
            time.sleep(rng.uniform(0, 1))
    return seen


def crowd(site, seconds):
    trials.serve(site)
    site.ended(site.launch("plackett-luce", dataset=1))
    cookies = httpx.get(site.command("login"), trust_env=False).cookies
    until = time.monotonic() + seconds
    with ThreadPoolExecutor(CLIENTS) as pool:
        visits = pool.map(lambda number: _client(site, cookies, number, until), range(CLIENTS))
        statuses, times = zip(*(each for visit in visits for each in visit), strict=True)
    wait_for(lambda: not site.api.get("/runs", params={"status": "queued"}).json()["items"])
    failed = len(site.api.get("/runs", params={"status": "failed"}).json()["items"])
    cuts = statistics.quantiles(times, n=100)
    yield (
        f"{CLIENTS} clients for {seconds} s: statuses {dict(Counter(statuses))}, "
        f"median {1000 * cuts[49]:.0f} ms, 99th percentile {1000 * cuts[98]:.0f} ms, "
        f"failed runs {failed}, 'database is locked' {site.log.count('database is locked')}"
    )


def main():
    parts = {part.__name__: part for part in (queue_costs, scale_out, crowd)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stacks", nargs="*", default=["embedded", "redis"])
    parser.add_argument("--seconds", type=int, default=300, help="how long the crowd stays")
    parser.add_argument("--only", choices=parts, nargs="+", default=list(parts))
    arguments = parser.parse_args()
    print(f"{psutil.cpu_count()} cores")
    for stack in arguments.stacks:
        for name in arguments.only:
            with (
                tempfile.TemporaryDirectory() as folder,
                installation_on(stack, Path(folder)) as site,
            ):
                for line in parts[name](site, arguments.seconds):
                    print(f"{stack}: {line}", flush=True)


if __name__ == "__main__":
    main()
