"""Each kind's example, run on an installation."""

from itertools import cycle

from experiments.kinds import all_kinds


def run_samples(site):
    """Run each example to its end, and return the runs by kind. Questions go to unlike fits."""
    runs, fits = {}, cycle(["groups", "mallows", "mixture"])
    for name, kind in all_kinds().items():
        inputs = {"dataset": 1} if kind.takes_dataset else {}
        if kind.takes_fit:
            inputs = {"run": runs[next(fits)]["id"]}
        runs[name] = site.ended(site.launch(name, **kind.example | inputs))
        assert runs[name]["status"] == "succeeded", runs[name]["error"]
    return runs
