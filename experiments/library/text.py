"""Reference rankings as people type them."""

from collections import Counter
from collections.abc import Sequence

from inference.errors import InputError


def parse_ranking(text: str) -> list[str]:
    """Read items, best first: one on each line, or all on one line between `>` or commas."""
    names = text.strip().splitlines()
    if len(names) == 1:
        names = names[0].split(">" if ">" in text else ",")
    return checked_ranking([name.strip() for name in names if name.strip()])


def checked_ranking(items: Sequence[str]) -> list[str]:
    if not items:
        raise InputError("A reference ranking needs at least one item.")
    name, times = Counter(items).most_common(1)[0]
    if times > 1:
        raise InputError(f"The reference ranking has {name!r} {times} times.")
    return list(items)
