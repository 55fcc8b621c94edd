"""Exponential draws in bulk. A sweep needs one for every choice, and they were half of its time."""

import math

import numpy as np

from inference.arrays import Floats
from inference.plackett_luce.kernels.vectors import loop

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_MIXERS = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_ROOT_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))
_ONE = int(np.float64(1).view(np.int64))


@loop
def fill_exponentials(counter: int, out: Floats, count: int) -> None:
    """Write draws number `counter` onwards of one long sequence to the start of `out`.

    They are minus the logs of SplitMix64's uniforms (Steele, Lea and Flood, 2014). Unlike numpy's
    ziggurat and the C library's log, this loop has no branch and no call, so it is vectorised.
    """
    for index in range(count):
        bits = np.uint64(counter + index) * _GOLDEN
        bits = (bits ^ bits >> np.uint64(30)) * _MIXERS[0]
        bits = (bits ^ bits >> np.uint64(27)) * _MIXERS[1]
        digits = np.int64((bits ^ bits >> np.uint64(31)) >> np.uint64(12))
        uniform = np.int64(digits | _ONE).view(np.float64) - (1 - 2.0**-53)
        # uniform = 2 ** power * near_one, and log(near_one) = 2 atanh(s).
        raw = np.float64(uniform).view(np.int64)
        power = raw - _ROOT_HALF >> 52
        near_one = np.int64(raw - (power << 52)).view(np.float64)
        s = (near_one - 1) / (near_one + 1)
        z = s * s
        high = 1 / 9 + z * (1 / 11 + z * (1 / 13 + z * (1 / 15 + z * (1 / 17))))
        series = 1 + z * (1 / 3 + z * (1 / 5 + z * (1 / 7 + z * high)))
        out[index] = -math.log(2) * np.int32(power) - 2 * s * series
