"""The fault trials at full size: python -m benchmarks.faults [STACK ...]

The trial of a full disk mounts a small file system, so it needs root, and is left out without.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from tests import trials
from tests.services import STACKS, installation_on


def full_disk(site):
    """Fill the store's disk during an upload and during a result's write, then make room."""
    home = site.folder / "home"
    home.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", home], check=True)
    try:
        trials.serve(site)
        many = "# NUMBER ALTERNATIVES: 2\n# ALTERNATIVE NAME 1: a\n# ALTERNATIVE NAME 2: b\n"
        file = ("many.soc", many + "2000000: 1,2\n1000000: 2,1\n")
        dataset = site.post("/datasets", files={"file": file})["id"]
        room = os.statvfs(home)
        (home / "ballast").write_bytes(bytes(room.f_bavail * room.f_bsize - 2**21))
        big = ("big.csv", "Rank 1,Rank 2\n" + "a,b\nb,a\n" * 10**6)
        assert site.api.post("/datasets", files={"file": big}).status_code == 507
        assert "full" in site.ended(site.launch("groups", dataset=dataset, clusters=1))["error"]
        (home / "ballast").unlink()
        assert site.ended(site.launch("groups", dataset=dataset, clusters=1))["result"]
        assert len(site.api.get("/datasets").json()["items"]) == 2
        return {"clear refusals": 1, "clear failures": 1, "right afterwards": 1}
    finally:
        for process in site.processes:
            site.stop(process)
        subprocess.run(["umount", "--lazy", home], check=True)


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
    "Ctrl-C": (trials.ctrl_c, ["embedded", "redis"]),
    "Resumed sampler": (partial(trials.resumed_sampler, sweeps=30_000), ["embedded", "redis"]),
    "Full disk": (full_disk, ["embedded"] if os.geteuid() == 0 else []),
}


def main(stacks):
    print("| Trial | Stack | Outcome | Seconds |\n|---|---|---|--:|")
    for name, (trial, suited) in TRIALS.items():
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
    main(sys.argv[1:] or list(STACKS))
