"""Faults inflicted on a real installation. Tests run these small, and benchmarks at full size.

Each takes an installation that has not started. It passes if every accepted run ends with one right
result or one clear failure, and it returns what it counted.
"""

import math
import random
import signal
import time
import timeit
from collections import Counter
from contextlib import suppress
from functools import cache, partial

import httpx
import kombu
import psutil
import pytest

from inference import poset_probability
from tests.installation import wait_for

QUICK, BRIEF, SLOW, SLOWER = 0, 0.25, 2.5, 6  # about that many seconds
_PROBE = 160


def query(size, pairs=3):
    """Under uniform insertion, each of some disjoint pairs is in order half the time."""
    return {
        "m": size,
        "edges": [[item, size - 1 - item] for item in range(pairs)],
        "insertion": [[1 / places] * places for places in range(1, size + 1)],
        "method": "rimdp",
        "threads": 1,
        "time_limit": 3600,
    }


@cache
def _probe_seconds():
    params = query(_PROBE)
    solve = partial(poset_probability, params.pop("edges"), params.pop("m"), **params)
    return min(timeit.repeat(solve, timer=time.process_time, number=1, repeat=2))


def size_for(seconds):
    """A fault must strike during a run, however fast the machine. Time grows as size ** 4."""
    if not seconds:
        return 20
    return round(_PROBE * (seconds / _probe_seconds()) ** 0.25)


def launch(site, seconds, pairs=3):
    return site.launch("poset-probability", **query(size_for(seconds), pairs)), -pairs * math.log(2)


def right(site, launched):
    pk, truth = launched
    run = site.ended(pk)
    assert run["status"] == "succeeded", run["error"]
    assert run["result"]["log_probability"] == pytest.approx(truth, rel=1e-9)
    return run


def serve(site, *options):
    """Start, and wait until the kernels are compiled."""
    process = site.serve("--cores", "2", *options)
    right(site, launch(site, QUICK))
    return process


def running(site, seconds=SLOW):
    launched = launch(site, seconds)
    site.reach(launched[0], "running")
    return launched


def family(process):
    parent = psutil.Process(process.pid)
    return [parent, *parent.children(recursive=True)]


def pool_of(process):
    def is_in_pool(member):
        with suppress(psutil.Error):  # it has just been killed
            return "--billiard-fork" in member.cmdline()

    return wait_for(lambda: list(filter(is_in_pool, family(process))))


def busiest(process):
    pool = pool_of(process)
    before = [each.cpu_times().user for each in pool]
    time.sleep(0.3)
    return max(zip(pool, before, strict=True), key=lambda pair: pair[0].cpu_times().user - pair[1])[
        0
    ]


def random_kills(site, runs, kills, seed=0):
    """SIGKILL pool processes, Celery workers, their supervisors and the web process."""
    rng, hits, accepted = random.Random(seed), Counter(), []
    site.env["RANKWEB_LEASE_SECONDS"] = "4"
    web = site.serve("--no-worker")
    supervisor = site.start("worker", "--cores", "2")
    right(site, launch(site, QUICK))
    for kill in range(kills):
        while len(accepted) < runs * (kill + 1) // kills:
            accepted.append(launch(site, BRIEF, rng.choice([2, 3, 3])))
        time.sleep(rng.uniform(0, 0.4))
        target = ["pool", "celery", "pool", "supervisor", "web"][kill % 5]
        hits[target] += 1
        if target == "web":
            web.kill()
            web.wait()
            web = site.serve("--no-worker")
        elif target == "supervisor":
            supervisor.kill()
            supervisor.wait()
            supervisor = site.start("worker", "--cores", "2")
        else:
            victim = rng.choice(pool_of(supervisor))
            (victim if target == "pool" else victim.parent()).kill()
        right(site, launch(site, QUICK))
    ended = [right(site, launched) for launched in accepted]
    return {"right": len(ended), "interrupted": sum(run["attempts"] > 1 for run in ended), **hits}


def broker_restart(site):
    """Submit while the broker is down, then bring it back empty."""
    serve(site)
    during = running(site)
    site.broker.stop()
    launched = [during, *(launch(site, QUICK) for _ in range(5))]
    site.broker.start()
    launched.append(launch(site, QUICK))
    for each in launched:
        assert right(site, each)["attempts"] == 1
    return {"right": len(launched)}


def _wake(site, times):
    site.python(
        "from experiments.models import Worker; from experiments.queueing.waking import wake\n"
        f"for _ in range({times}): wake(Worker.objects.get().name)"
    )


def duplicate_deliveries(site, copies):
    serve(site)
    launched = [launch(site, BRIEF) for _ in range(4)]
    _wake(site, copies)
    launched += [launch(site, BRIEF) for _ in range(4)]
    assert [right(site, each)["attempts"] for each in launched] == [1] * 8
    return {"right": 8, "extra messages": copies}


def outlasting_the_broker_s_patience(site):
    """No message that the broker still waits on belongs to a run, so its timeouts cannot apply."""
    serve(site)
    launched = running(site, SLOWER)
    if site.broker.url.startswith("redis"):
        with kombu.Connection(site.broker.url) as connection:
            wait_for(lambda: not connection.default_channel.client.hlen("unacked"))
        assert site.run(launched[0])["status"] == "running"
    else:  # fill the pool, and leave messages waiting behind it
        running(site, SLOWER)
        _wake(site, 5)
    run = right(site, launched)
    assert right(site, launch(site, QUICK))["attempts"] == run["attempts"] == 1
    assert "PRECONDITION_FAILED" not in site.log
    return {"right": 2, "seconds": round(run["seconds"], 1)}


def database_away(site, seconds):
    site.env["RANKWEB_LEASE_SECONDS"] = "4"
    serve(site)
    launched = [running(site), *(launch(site, BRIEF) for _ in range(6))]
    if site.database:
        site.database.stop()
        time.sleep(seconds)
        assert "cannot be reached" in site.api.get("/runs").json()["error"]
        site.database.start()
    else:
        site.python(
            "import time; from django.db import transaction\n"
            f"with transaction.atomic(): time.sleep({seconds})"
        )
    launched.append(launch(site, QUICK))
    return {"right": len([right(site, each) for each in launched])}


def frozen_worker(site):
    """A worker stops dead, another takes its run over, and then the first wakes."""
    site.env["RANKWEB_LEASE_SECONDS"] = "2"
    site.serve("--no-worker")
    first = site.start("worker", "--cores", "1")
    right(site, launch(site, QUICK))
    launched = running(site)
    frozen = family(first)
    _freeze_between_writes(site, frozen)
    try:
        site.start("worker", "--cores", "1")
        taken_over = right(site, launched)
    finally:
        for process in frozen:
            process.resume()
    wait_for(lambda: busiest(first).cpu_percent(0.3) < 10)
    assert taken_over["attempts"] == 2
    assert site.run(launched[0]) == taken_over
    return {"right": 1}


def _freeze_between_writes(site, processes):
    """A process frozen inside a write would keep SQLite's one lock until it woke."""
    while True:
        for process in processes:
            process.suspend()
        with suppress(httpx.TimeoutException):
            return site.api.post("/tokens", json={"name": "probe"}, timeout=2)
        for process in processes:
            process.resume()
        time.sleep(0.2)


def idle_pool_killed(site):
    """An idle pool process is waiting on a pipe, and must take no lock to its grave."""
    for process in pool_of(serve(site)):
        process.kill()
    return {"right": len([right(site, launch(site, QUICK)) for _ in range(3)])}


def kernel_crash(site):
    server = serve(site)
    doomed = running(site)
    victim = busiest(server)
    neighbours = [running(site), launch(site, QUICK)]
    victim.send_signal(signal.SIGSEGV)
    assert "crashed (SIGSEGV)" in site.ended(doomed[0])["error"]
    assert [right(site, each)["attempts"] for each in neighbours] == [1, 1]
    return {"clear failures": 1, "right": 2}


def out_of_memory(site):
    serve(site, "--memory", "0.2")
    doomed, neighbour = site.launch("poset-probability", **query(300)), launch(site, QUICK)
    assert "memory" in site.ended(doomed)["error"]
    right(site, neighbour)
    return {"clear failures": 1, "right": 1}


def ctrl_c(site):
    server = serve(site)
    launched = running(site)
    assert site.stop(server) == []
    site.serve("--no-worker")
    assert site.run(launched[0])["status"] == "queued"
    site.start("worker")
    assert right(site, launched)["attempts"] == 2
    return {"right": 1}


def resumed_sampler(site, sweeps):
    """A sampler killed half way goes on from its checkpoint, to an unbroken run's result."""
    site.env["RANKWEB_CHECKPOINT_SECONDS"] = "0.3"
    server = site.serve("--cores", "2")
    params = {"dataset": site.api.get("/datasets").json()["items"][0]["id"], "sweeps": sweeps}
    unbroken = site.ended(site.launch("mixture", **params))
    pk = site.launch("mixture", **params)
    wait_for(lambda: site.run(pk)["progress"] > 0.3)
    time.sleep(1)  # so that a checkpoint is past that point
    busiest(server).kill()
    wait_for(lambda: site.run(pk)["attempts"] == 2)
    after = wait_for(lambda: site.run(pk)["progress"])
    resumed = site.ended(pk)
    assert after > 0.3
    assert resumed["result"] | {"seconds": 0} == unbroken["result"] | {"seconds": 0}
    return {"resumed at": f"{after:.0%}", "same result": True}
