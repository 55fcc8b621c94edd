"""The fault trials at full size: python -m benchmarks.faults [STACK | TRIAL ...]

The trial of a full disk mounts a small file system, so it needs root, and is left out without.
"""

import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import psycopg

from inference import Recipe, random_queries, simulate_mixture
from inference.formats import preflib_pieces
from tests import trials
from tests.services import STACKS, installation_on


def _put_store_on_small_disk(site):
    disk = site.database.folder / "small" if site.database else site.folder / "home"
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=100m", "tmpfs", disk], check=True)
    if site.database:
        shutil.chown(disk, site.database.user)
        name = site.env["DATABASE_URL"].rpartition("/")[2]
        with psycopg.connect(site.database.url, autocommit=True) as connection:
            connection.execute(f"CREATE TABLESPACE small LOCATION '{disk}'")
            connection.execute(f"ALTER DATABASE {name} SET TABLESPACE small")
    return disk


def full_disk(site):
    """Fill the store's disk during an upload and during a result's write, then make room."""
    disk = _put_store_on_small_disk(site)
    site.on_exit.callback(subprocess.run, ["umount", "--lazy", disk], check=True)
    trials.serve(site)
    fit = site.ended(site.launch("plackett-luce", dataset=1))["id"]
    site.ended(site.launch("simulate", run=fit))
    room, left = os.statvfs(disk), 2**19 if site.database else 2**25 + 2**21
    (disk / "ballast").write_bytes(bytes(room.f_bavail * room.f_bsize - left))
    big = ("big.csv", random.Random(0).randbytes(4 * 10**6).hex())  # it does not compress
    assert site.api.post("/datasets", files={"file": big}).status_code == 507
    reason = site.ended(site.launch("simulate", run=fit, count=300_000))["error"]
    assert ("No space left" if site.database else "disk is full") in reason
    (disk / "ballast").unlink()
    assert site.ended(site.launch("simulate", run=fit, count=300_000))["result"]
    assert len(site.api.get("/datasets").json()["items"]) == 1
    return {"clear refusals": 1, "clear failures": 1, "right afterwards": 1}


def cancellations(site):
    """Cancel each kind that can take long, a second into its work."""
    site.serve("--cores", "2")
    weights = np.random.default_rng(0).gamma(0.5, size=(8, 60))
    lists = "".join(preflib_pieces(simulate_mixture(weights, 100_000, length=8)[0]))
    data = {
        "dataset": site.post(
            "/datasets", files={"file": ("big.soi", lists)}, data={"lists": "top"}
        )["id"]
    }
    hard = max(
        random_queries(20, 1, [Recipe(200, (0.6, 0.6), (0.02, 0.02))]),
        key=lambda q: len(q["edges"]),
    )
    long = {"sweeps": 10**6}
    runs = {
        "poset-probability": hard,
        "poset-conditional": hard | {"given": hard["edges"][5:]},
        "poset-marginals": hard,
        "plackett-luce": data | long | {"posterior": True},
        "nonparametric": data | long,
        "mixture": data | long,
        "groups": data,
        "mallows": data | {"clusters": 8},
        "compare": data,
    }
    slowest = 0
    for kind, params in runs.items():
        pk = site.launch(kind, **params)
        site.reach(pk, "running")
        time.sleep(1)
        started = time.perf_counter()
        site.post(f"/runs/{pk}/cancel")
        assert site.ended(pk)["status"] == "cancelled", kind
        slowest = max(slowest, time.perf_counter() - started)
    return {"kinds cancelled": len(runs), "slowest, in seconds": round(slowest, 1)}


TRIALS = {
    "Random SIGKILLs": (partial(trials.random_kills, runs=200, kills=50), STACKS),
    "Broker down, then back empty": (trials.broker_restart, ["redis", "rabbitmq"]),
    "Duplicate deliveries": (partial(trials.duplicate_deliveries, copies=500), STACKS),
    "Database away for 5 s": (partial(trials.database_away, seconds=5), ["embedded", "redis"]),
    "Frozen worker": (trials.frozen_worker, ["embedded", "redis"]),
    "Past the broker's timeout": (trials.outlasting_the_broker_s_patience, ["redis", "rabbitmq"]),
    "Idle pool killed": (trials.idle_pool_killed, STACKS),
    "Kernel crash": (trials.kernel_crash, STACKS),
    "Out of memory": (trials.out_of_memory, ["embedded", "redis"]),
    "Cancel": (cancellations, ["embedded", "redis"]),
    "Ctrl-C": (trials.ctrl_c, ["embedded", "redis"]),
    "Resumed sampler": (partial(trials.resumed_sampler, sweeps=30_000), ["embedded", "redis"]),
    "Full disk": (full_disk, ["embedded", "redis"] if os.geteuid() == 0 else []),
}


def main(chosen):
    stacks = [stack for stack in STACKS if stack in chosen] or STACKS
    names = [name for name in TRIALS if name in chosen] or TRIALS
    print("| Trial | Stack | Outcome | Seconds |\n|---|---|---|--:|")
    for name in names:
        trial, suited = TRIALS[name]
        for stack in (stack for stack in stacks if stack in suited):
            started = time.perf_counter()
            with (
                tempfile.TemporaryDirectory() as folder,
                installation_on(stack, Path(folder)) as site,
            ):
                counts = ", ".join(f"{what}: {count}" for what, count in trial(site).items())
            print(
                f"| {name} | {stack} | {counts} | {time.perf_counter() - started:.0f} |", flush=True
            )


if __name__ == "__main__":
    main(sys.argv[1:])
