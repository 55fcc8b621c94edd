"""Sums of products for the dense sweeps, in plain numbers or in logs.

`logs` is None or True. Numba compiles each apart, so the plain loops pay nothing for the choice.
Plain numbers are many times faster, and `trusted_log` tells when underflow may have touched them.
"""

import math
from typing import Literal

import numpy as np

from inference.arrays import Floats
from inference.kernel_tools import at, inlined

Logs = Literal[True] | None

_HEADROOM_BITS = 960
_CERTAIN = 2.0**_HEADROOM_BITS
_LOG_SAFE = -640.0


def trusted_log(value: float, log_least_chance: float) -> float | None:
    """Return the log of a plain sweep's probability, or None if underflow could matter.

    All terms are positive and all values are probabilities, so each underflow costs the answer at
    most 5e-324. Values start at `certain`, which extends the range, unless chances underflow too.
    """
    if value <= 0:
        return None
    fraction, exponent = math.frexp(value)
    log = math.log(fraction) + (exponent - _HEADROOM_BITS) * math.log(2)
    floor = _LOG_SAFE - (math.log(_CERTAIN) if log_least_chance > _LOG_SAFE else 0)
    return log if log > floor else None


@inlined
def zero(logs: Logs) -> float:
    return 0.0 if logs is None else -np.inf


@inlined
def certain(logs: Logs) -> float:
    """Return the value that stands for probability 1."""
    return _CERTAIN if logs is None else 0.0


@inlined
def factor(number: float, logs: Logs) -> float:
    """Return a plain number in the form that `times` takes."""
    return number if logs is None else np.log(number)


@inlined
def times(a: float, b: float, logs: Logs) -> float:
    return a * b if logs is None else a + b


@inlined
def plus(a: float, b: float, logs: Logs) -> float:
    if logs is None:
        return a + b
    high, low = max(a, b), min(a, b)
    return high + math.log1p(math.exp(low - high)) if low > high - 40 else high


@inlined
def add_scaled(
    target: Floats, to: int, source: Floats, start: int, count: int, scale: float, logs: Logs
) -> None:
    """Add `scale` times a run of `source` to a run of `target`."""
    for step in range(count):
        term = times(scale, source[at(start + step)], logs)
        target[at(to + step)] = plus(target[at(to + step)], term, logs)
