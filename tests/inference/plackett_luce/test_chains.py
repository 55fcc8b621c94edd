import io
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from inference import stepwise
from inference.checkpoints import Checkpoints
from inference.plackett_luce import fit_mixture, fit_nonparametric, fit_plackett_luce
from tests.inference.plackett_luce import oracles
from tests.inference.plackett_luce.samples import rankings_of, three_groups

FITS = {
    "closed": partial(fit_mixture, hold_out=False),
    "open": lambda r, **options: fit_mixture(replace(r, lists="open"), hold_out=False, **options),
    "single": partial(fit_plackett_luce, posterior=True),
    "nonparametric": fit_nonparametric,
}


class Shelf(Checkpoints):
    """Keeps every state that it is offered, as a file would."""

    def __init__(self, start=None):
        self.start, self.files = start, []

    def restore(self):
        return self.start and dict(np.load(io.BytesIO(self.start)))

    def offer(self, state):
        file = io.BytesIO()
        np.savez(file, **state())
        self.files.append(file.getvalue())


@pytest.mark.parametrize("model", FITS)
def test_a_resumed_run_gives_the_same_result_with_less_work(monkeypatch, model):
    ticks = iter(range(10**9))
    monkeypatch.setattr(stepwise, "clock", lambda: next(ticks) / 100)  # a turn is some 25 steps
    rng = np.random.default_rng(0)
    orders = three_groups(120)[0].picks.reshape(-1, 5)
    rankings = rankings_of([oracles.with_ties(rng, order, 0.1) for order in orders], 12)
    fit, shelf = partial(FITS[model], rankings, sweeps=120, threads=1), Shelf()
    unbroken = fit(checkpoints=shelf)
    for saved in (shelf.files[0], shelf.files[-3]):
        resumed = fit(checkpoints=(later := Shelf(saved)))
        assert np.array_equal(resumed.posterior.weights, unbroken.posterior.weights)
        assert np.array_equal(resumed.lower, unbroken.lower)
        assert np.array_equal(resumed.traces["log_likelihood"], unbroken.traces["log_likelihood"])
    assert len(later.files) <= 4 < len(shelf.files)
