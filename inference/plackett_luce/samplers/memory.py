"""Refusing at once the data that a sampler could not hold."""

import numpy as np

from inference.errors import InputError, TooBigError
from inference.packing import Packed
from inference.resources import spare_memory

_BYTES_FOR_A_PERSON = 600
_BYTES_FOR_A_PICK = 40


def check_memory(packed: Packed, chains: int, limit: int | None, *, clustered: bool) -> None:
    """Each chain orders each person's ties and, if `clustered`, keeps many labels for each."""
    if limit is not None and limit <= 0:
        raise InputError(f"The memory limit must be above 0 bytes, not {limit}.")
    table, limit = packed.table, limit or spare_memory()
    people, lengths = int(table.counts.sum()), np.diff(table.starts).astype(float)
    needed = _BYTES_FOR_A_PICK * chains * ((table.counts * table.has_tie) @ lengths)
    if clustered:
        needed += people * (_BYTES_FOR_A_PERSON + 60 * chains) + packed.width * 8_000 * chains
    if needed > limit or (clustered and people >= 2**31):
        raise TooBigError(
            f"Sampling {people:,} lists over {len(packed.items):,} items needs about "
            f"{needed / 1e6:,.0f} MB of memory, and {limit / 1e6:,.0f} MB is allowed. "
            "Fit a sample of the lists."
        )
