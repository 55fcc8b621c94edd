"""Slice sampling of one number."""

from collections.abc import Callable

from numpy.random import Generator


def slice_step(
    density: Callable[[float], float],
    here: float,
    bounds: tuple[float, float],
    rng: Generator,
    width: float = 1.0,
) -> float:
    """Take one step of Neal's (2003) slice sampler, stepping out by `width`."""
    level = density(here) - rng.standard_exponential()
    low = here - width * rng.random()
    high = low + width
    while low > bounds[0] and density(low) > level:
        low -= width
    while high < bounds[1] and density(high) > level:
        high += width
    low, high = max(low, bounds[0]), min(high, bounds[1])
    while high - low > 1e-12:
        trial = low + rng.random() * (high - low)
        if density(trial) > level:
            return trial
        low, high = (trial, high) if trial < here else (low, trial)
    return here
