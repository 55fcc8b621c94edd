"""The answer to a question about a poset's probability."""

import math
from dataclasses import dataclass
from typing import Any

_Z = 1.96
_PLAIN_WORDS = {
    "series-parallel": (
        "The poset comes apart into independent pieces and layers, whose probability has a formula."
    ),
    "polytree": "A tree of relations was solved by joining its branches one at a time.",
    "rimdp": (
        "The items were inserted one by one, following only the positions that later relations "
        "depend on (RIMDP)."
    ),
    "sweep": (
        "The ranking was filled from one end, adding up every set of items that can be left (the "
        "pick sweep)."
    ),
    "estimate": (
        "Rankings were sampled in large weighted batches, and a second sampler, trained apart, "
        "confirmed the result."
    ),
    "implied": "The evidence already implies every one of these relations.",
    "contradiction": "The two posets together contain a cycle, so no ranking keeps both.",
}


def explain(method: str) -> str:
    """Say in plain words what a method, or several joined by "+", does."""
    return " ".join(_PLAIN_WORDS[name] for name in method.split("+"))


def format_log(log: float | None, digits: int = 6) -> str:
    """Write the number with this natural log, however far outside the range of floats it is."""
    if log is None:
        return "0"
    if abs(log) < 600:
        return f"{math.exp(log):.{digits}g}"
    exponent, fraction = divmod(log / math.log(10), 1)
    mantissa, carry = f"{10**fraction:.{digits - 1}e}".split("e")
    return f"{mantissa}e{int(exponent) + int(carry):+d}"


@dataclass(frozen=True, repr=False)
class PosetProbability:
    """The probability that a random ranking keeps every relation of a poset."""

    log_probability: float | None
    """The natural log; None when the probability is 0."""
    exact: bool
    stderr: float
    """Of the log; 0 when exact."""
    method: str
    """What did the work. Several methods are joined by "+"."""
    cover_width: int
    seconds: float
    linear_extensions: str | None = None
    """At phi = 1, the rankings that keep the poset: all digits, or rounded as in "1.2346e+53"."""
    linear_extensions_interval: tuple[str, str] | None = None
    """The 95% interval of an estimated count."""

    @property
    def probability(self) -> float:
        """Underflows to 0 below about 1e-308; the log and `text` do not."""
        return 0.0 if self.log_probability is None else math.exp(self.log_probability)

    @property
    def log_interval(self) -> tuple[float, float] | None:
        """The 95% interval of an estimate's log."""
        if self.exact or self.log_probability is None:
            return None
        return interval(self.log_probability, self.stderr)

    @property
    def text(self) -> str:
        """The probability for people to read, with the interval of an estimate."""
        if not self.log_interval:
            return format_log(self.log_probability)
        low, high = (format_log(end, 4) for end in self.log_interval)
        return (
            f"about {format_log(self.log_probability, 4)} (estimate; 95% interval {low} to {high})"
        )

    @property
    def explanation(self) -> str:
        return explain(self.method)

    def as_dict(self) -> dict[str, Any]:
        """Return the fields for JSON, with `log_interval` for an estimate."""
        extras = vars(self) | {"log_interval": self.log_interval}
        return {"log_probability": None} | {k: v for k, v in extras.items() if v is not None}

    def __repr__(self) -> str:
        log = "-inf" if self.log_probability is None else f"{self.log_probability:.10g}"
        count = ""
        if self.linear_extensions:
            about = "" if self.linear_extensions.isdigit() else "about "
            count = f", {about}{self.linear_extensions} linear extensions"
        return (
            f"<Probability {self.text}, log {log}, by {self.method} in {self.seconds:.2g} s{count}>"
        )


def interval(log: float, stderr: float) -> tuple[float, float]:
    """Return the 95% interval of the log of a probability."""
    return log - _Z * stderr, min(log + _Z * stderr, 0.0)
