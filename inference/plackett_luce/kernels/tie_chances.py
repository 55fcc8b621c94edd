"""The chance of a tie: that a group of items all finish the race before the first of the rest.

Each item finishes after an exponential time whose rate is its weight. `members` are the weights
of the tied items, and `rest` is the weight of all that is on offer and ranks below them.
"""

import math

import numpy as np

from inference.arrays import Floats
from inference.plackett_luce.kernels.vectors import inner

SMALL_TIE = 8
"""Up to here, summing over the subsets of a tie is quicker than quadrature."""
_MAX_NODES = 2048


@inner
def tie_log_chance(members: Floats, rest: float, times: Floats) -> float:
    """Return the log chance of a tie.

    Unless `times` is empty, fill it with each member's expected finishing time, and then that of
    the last member to finish.
    """
    for weight in members:
        if weight <= 0.0:
            return -math.inf
    if len(members) <= SMALL_TIE:
        chance = _by_subsets(members, rest, times)
        if chance > 1e-250:
            return math.log(chance)
    return _by_quadrature(members, max(rest, 1e-250), times)


@inner
def _by_subsets(members: Floats, rest: float, times: Floats) -> float:
    size, everyone = len(members), (1 << len(members)) - 1
    work = np.zeros((3, everyone + 1))
    racing, finish, reach = work[0], work[1], work[2]
    racing[0], finish[0], reach[everyone] = rest, 1.0, 1.0
    for member in range(size):
        for left in range(1 << member):
            racing[left | 1 << member] = racing[left] + members[member]
    for left in range(1, everyone + 1):
        ways = 0.0
        for member in range(size):  # a member who is not left meets a zero
            ways += members[member] * finish[left ^ 1 << member]
        finish[left] = ways / racing[left]
    if len(times):
        times[:] = 0.0
        for left in range(everyone, 0, -1):
            wait = reach[left] / racing[left]
            spent = wait * finish[left] / finish[everyone]
            times[size] += spent
            for member in range(size):
                present = left >> member & 1
                times[member] += present * spent
                reach[left ^ 1 << member] += present * wait * members[member]
    return float(finish[everyone])


@inner
def _by_quadrature(members: Floats, rest: float, times: Floats) -> float:
    log_chance, deadlines, masses = deadline_nodes(members, rest)
    if len(times):
        times[:] = 0.0
        last, longest, summed = -1.0 / rest, 0.0, 0.0
        for node in range(len(masses)):
            last += masses[node] * deadlines[node]
        for member in range(len(members)):
            for node in range(len(masses)):
                times[member] += masses[node] * finish_moments(members[member], deadlines[node])[0]
            longest, summed = max(longest, times[member]), summed + times[member]
        times[len(members)] = min(max(last, longest), summed)  # the subtraction can lose its digits
    return log_chance


@inner
def finish_moments(weight: float, deadline: float) -> tuple[float, float]:
    """Return the mean and variance of an item's finishing time, given that it meets a deadline."""
    x = weight * deadline
    if x < 1e-2:
        return deadline * (0.5 - x / 12 + x**3 / 720), deadline**2 * (1 / 12 - x * x / 240)
    late = x / math.expm1(x) if x < 700.0 else 0.0
    return (1.0 - late) / weight, (1.0 - late * (late + min(x, 700.0))) / weight**2


@inner
def _log_integrand(members: Floats, rest: float, log_x: float) -> float:
    x = math.exp(log_x)
    logs, product = log_x - x, 1.0
    for weight in members:
        product *= -math.expm1(-weight / rest * x)
        if product < 1e-100:
            logs, product = logs + math.log(product), 1.0
    return logs + math.log(product)


@inner
def deadline_nodes(members: Floats, rest: float) -> tuple[float, Floats, Floats]:
    """Return a tie's log chance, and nodes and masses for when the first of the rest finishes.

    The integrand is smooth and log-concave in log time, where the trapezoid rule converges fastest.
    """
    low, high = 0.0, math.log(len(members) + 1.0)
    spread = 1.0 + high
    while high - low > 0.3 / math.sqrt(len(members)):
        middle = (low + high) / 2
        if _log_integrand(members, rest, middle + 1e-4) > _log_integrand(members, rest, middle):
            low = middle
        else:
            high = middle
    step = 0.6 / math.sqrt(spread * (spread + math.exp(high)))
    peak = _log_integrand(members, rest, low)
    deadlines, masses = np.empty(_MAX_NODES), np.empty(_MAX_NODES)
    nodes, total = 0, 0.0
    for side in range(2):
        log_x, mass = low - side * step, 1.0
        while mass > 1e-14 and nodes < _MAX_NODES:
            mass = math.exp(_log_integrand(members, rest, log_x) - peak)
            deadlines[nodes], masses[nodes] = math.exp(log_x) / rest, mass
            nodes, total, log_x = nodes + 1, total + mass, log_x + step * (1 - 2 * side)
    for node in range(nodes):
        masses[node] /= total
    return peak + math.log(total * step), deadlines[:nodes], masses[:nodes]
