"""Exact draws of the total mass of a generalised gamma process, at a bounded cost."""

import math

from numpy.random import Generator


def tilted_stable(sigma: float, mass: float, rng: Generator) -> float:
    """Draw X, where the mean of exp(-t X) is exp(-mass ((1 + t) ** sigma - 1))."""
    power = (1 - sigma) / sigma
    while mass <= 1:  # Kanter's stable draw, kept with chance exp(-X)
        log_zeta = _log_zeta(sigma, math.pi * (1 - rng.random()))
        log_x = math.log(sigma) + power * math.log((1 - sigma) / rng.standard_exponential())
        value = math.exp(min(log_x + (math.log(mass) + log_zeta) / sigma, 600))
        if value < rng.standard_exponential():
            return value
    # Tilted, Kanter's two variables have a density that a product of simple ones bounds.
    precision = (mass - 1) * sigma * (1 - sigma)
    while True:
        if 2 * math.pi * precision > 1:
            angle = abs(rng.standard_normal()) / math.sqrt(precision)
            bound = precision * angle**2 / 2
        else:
            angle, bound = math.pi * rng.random(), 0.0
        y, y_bound = _draw_from_envelope(sigma, mass, rng)
        if 0 < angle < math.pi and y > 0:
            log_zeta = _log_zeta(sigma, angle)
            cost = mass * (math.expm1(log_zeta) + math.exp(log_zeta) * _well(sigma, y)) - log_zeta
            if rng.standard_exponential() > cost - bound - y_bound:
                return sigma * mass * math.exp(log_zeta - power * math.log(y))


def _log_zeta(sigma: float, angle: float) -> float:
    sine = math.sin(angle)
    return sum(s * math.log(math.sin(s * angle) / (s * sine)) for s in (sigma, 1 - sigma))


def _well(sigma: float, y: float) -> float:
    """A convex function that is 0 at its minimum, y = 1."""
    return (1 - sigma) * (y - 1) + sigma * math.expm1(min((sigma - 1) / sigma * math.log(y), 600))


def _draw_from_envelope(sigma: float, mass: float, rng: Generator) -> tuple[float, float]:
    """Draw y under a flat top with tangent tails. Return it and minus the log of the height."""
    reach = math.sqrt(sigma / (mass * (1 - sigma)))
    low, high = max(0.0, 1 - reach), 1 + reach
    edges = [high, low] if low else [high]
    slopes = [-mass * (1 - sigma) * math.expm1(min(-math.log(y) / sigma, 600)) for y in edges]
    depths = [mass * _well(sigma, y) for y in edges]
    areas = [math.exp(-depth) / abs(slope) for depth, slope in zip(depths, slopes, strict=True)]
    target = rng.random() * (high - low + sum(areas))
    for edge, slope, depth, area in zip(edges, slopes, depths, areas, strict=True):
        if target < area:
            beyond = rng.standard_exponential()
            return edge + beyond / slope, depth + beyond
        target -= area
    return low + target, 0.0
