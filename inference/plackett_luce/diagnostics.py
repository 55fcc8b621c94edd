"""Whether chains have settled on the same answer."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
lazy from arviz_stats.base import array_stats

from inference.arrays import Floats

SETTLED_RHAT = 1.1


class Diagnostic(NamedTuple):
    """Rank-normalised split R-hat and bulk effective sample size. None if the trace is constant."""

    rhat: float | None
    ess: float | None


def diagnose(traces: Mapping[str, Floats]) -> dict[str, Diagnostic]:
    """Judge each trace, given as [chain, draw]."""
    return {name: _diagnose(trace) for name, trace in traces.items()}


def _diagnose(trace: Floats) -> Diagnostic:
    if np.ptp(trace) == 0:
        return Diagnostic(None, None)
    with np.errstate(all="ignore"):
        rhat, ess = float(array_stats.rhat(trace)), float(array_stats.ess(trace))
    # Chains that are stuck at different values have no variance to divide by.
    return Diagnostic(None if np.isnan(rhat) else min(rhat, 99.0), None if np.isnan(ess) else ess)


def settled(diagnostics: Mapping[str, Diagnostic]) -> bool:
    """Return whether the chains agree on all of these quantities."""
    return all(rhat is None or rhat <= SETTLED_RHAT for rhat, _ in diagnostics.values())


def drift(trace: Floats) -> float:
    """Return how far the means of the chains' halves lie apart, as a share of the whole mean."""
    means = [half.mean(axis=1) for half in np.array_split(trace, 2, axis=1)]
    return float(np.ptp(means) / trace.mean())
