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
        middle = format_log(self.log_probability, digits_for(self.stderr))
        return f"about {middle} (estimate; 95% interval {self.interval_text})"

    @property
    def interval_text(self) -> str:
        """The 95% interval of an estimate, in enough digits to tell its ends apart."""
        digits = digits_for(self.stderr)
        return " to ".join(format_log(end, digits) for end in self.log_interval or ())

    @property
    def linear_extensions_text(self) -> str:
        count = self.linear_extensions or ""
        if self.linear_extensions_interval:
            low, high = self.linear_extensions_interval
            return f"about {count} (estimate; 95% interval {low} to {high})"
        return f"{int(count):,}" if count.isdigit() else count

    @property
    def explanation(self) -> str:
        return explain(self.method)

    def as_dict(self) -> dict[str, Any]:
        """Return the fields for JSON, with `log_interval` for an estimate."""
        extras = vars(self) | {"log_interval": self.log_interval}
        return {"log_probability": None} | {k: v for k, v in extras.items() if v is not None}

    def __repr__(self) -> str:
        log = "-inf" if self.log_probability is None else f"{self.log_probability:.10g}"
        count = self.linear_extensions_text and f", {self.linear_extensions_text} linear extensions"
        return (
            f"<Probability {self.text}, log {log}, by {self.method} in {self.seconds:.2g} s{count}>"
        )


def digits_for(stderr: float) -> int:
    """Return the significant digits that an estimate with this error of its log deserves."""
    return min(max(4, 2 - math.floor(math.log10(stderr or 1))), 12)


def interval(log: float, stderr: float) -> tuple[float, float]:
    """Return the 95% interval of the log of a probability."""
    return log - _Z * stderr, min(log + _Z * stderr, 0.0)
