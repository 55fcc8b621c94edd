"""List pages with 1,000 and with 100,000 stored runs: python -m benchmarks.list_pages"""

import os
import random
import statistics
import tempfile
import time

import django
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from rankweb.store import open_store

PAGES = [
    "/",
    "/runs/",
    "/runs/?page=15",
    "/runs/?status=failed",
    "/runs/?status=cancelled",
    "/runs/?kind=mixture",
    "/runs/?kind=groups",
    "/runs/?sort=-seconds",
    "/runs/?sort=name",
    "/runs/?sort=status",
    "/runs/?sort=-kind",
    "/runs/?status=failed&sort=name",
    "/runs/?tag=pilot",
    "/runs/?tag=absent",
    "/runs/?q=poset+7",
    "/runs/?q=absent",
    "/runs/?shared=true",
    "/runs/?experiment=1",
    "/experiments/",
    "/datasets/",
    "/library/",
    "/api/runs",
]


def add_runs(user, count, rng):
    """A fifth are single runs, and the rest are in experiments of 200."""
    from experiments.models import Experiment, Run

    edges = [[rng.randrange(60), rng.randrange(60)] for _ in range(40)]
    for _ in range(count // 250):
        study = Experiment.objects.create(owner=user, name="Sweep", study="sweep", params={})
        Run.objects.bulk_create(
            Run(
                owner=user,
                name=f"Poset {rng.randrange(10**6)}",
                kind=rng.choices(["poset-probability", "mixture"], [9, 1])[0],
                experiment=study if n < 200 else None,
                status=rng.choices(["succeeded", "failed"], [9, 1])[0],
                tags=rng.choices(["", "pilot, tea"], [9, 1])[0],
                seconds=rng.random(),
                headline=f"Probability {rng.random():.4g}",
                params={"m": 60, "phi": 0.5, "edges": edges},
                result={"log_probability": -1.0, "padding": "x" * 400},
            )
            for n in range(250)
        )


def measure(client, address):
    """Return the median milliseconds, and the number of queries."""
    times = []
    for _ in range(15):
        started = time.perf_counter()
        assert client.get(address).status_code == 200
        times.append(1000 * (time.perf_counter() - started))
    with CaptureQueriesContext(connection) as queries:
        client.get(address)
    return statistics.median(times), len(queries)


def main():
    open_store()
    from experiments.accounts.keys import find_user

    user, rng = find_user(None), random.Random(0)
    client = Client(headers={"Host": "localhost"})
    client.force_login(user)
    rounds = []
    for count in (1_000, 99_000):
        add_runs(user, count, rng)
        rounds.append([measure(client, address) for address in PAGES])
    print(f"Django {django.__version__} on {connection.vendor}")
    print("| Page | ms at 1,000 | ms at 100,000 | Ratio | Queries |\n|---|--:|--:|--:|--:|")
    for address, (few, asked), (many, asked_later) in zip(PAGES, *rounds, strict=True):
        print(
            f"| `{address}` | {few:.1f} | {many:.1f} | {many / few:.1f} | {asked}, {asked_later} |"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["RANKWEB_HOME"] = scratch
        os.environ["DATABASE_URL"] = os.environ.get("RANKWEB_TEST_DATABASE_URL", "")
        main()
