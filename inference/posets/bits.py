"""Sets of items as rows of 64-bit words, and a hash table of such rows."""

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros
from numba.extending import lower_builtin, type_callable
from numba.types import Integer

from inference.arrays import Indices, Ints
from inference.kernel_tools import at, inlined

_MIX = -7046029254386353131  # 2^64 over the golden ratio


def ones(word: int) -> int:
    """Count the set bits."""
    return (int(word) % 2**64).bit_count()


# In a kernel it is one instruction.
type_callable(ones)(lambda context: lambda word: word)
lower_builtin(ones, Integer)(lambda context, builder, signature, words: builder.ctpop(words[0]))


@inlined
def highest(word: int) -> int:
    """Return the place of the highest set bit."""
    place: int = 63 - leading_zeros(word)
    return place


@inlined
def lowest(word: int) -> int:
    """Return the place of the lowest set bit."""
    return ones((word & -word) - 1)


@inlined
def holds(keys: Ints, row: int, item: int) -> bool:
    return bool(keys[at(row), at(item >> 6)] >> (item & 63) & 1)


@inlined
def holds_any(keys: Ints, row: int, starts: Ints, lists: Ints, item: int) -> bool:
    """Tell whether the set holds anything on the list of `item`."""
    found = False
    for entry in range(starts[at(item)], starts[at(item + 1)]):
        found |= holds(keys, row, lists[at(entry)])
    return found


@inlined
def toggle(keys: Ints, row: int, item: int) -> None:
    keys[at(row), at(item >> 6)] ^= 1 << (item & 63)


@inlined
def copy_without(target: Ints, to: int, source: Ints, row: int, item: int) -> None:
    for word in range(source.shape[1]):
        target[at(to), word] = source[at(row), word]
    toggle(target, to, item)


@inlined
def stirred(mixed: int, word: int) -> int:
    """Add a word to a hash."""
    mixed = (mixed ^ word) * _MIX
    return mixed ^ mixed >> 29


@inlined
def slot_of(mixed: int, slots: int) -> int:
    return (mixed * _MIX) >> 32 & (slots - 1)


@inlined
def intern(keys: Ints, row: int, table: Indices, slots: int, first: int) -> int:
    """Return the row from `first` on that equals `row`, after entering `row` if there is none.

    Entries under `first` count as empty. `slots` is a power of two. Rows are compared in full.
    """
    mixed = 0
    for word in range(keys.shape[1]):
        mixed = stirred(mixed, keys[at(row), word])
    slot = slot_of(mixed, slots)
    while table[at(slot)] >= first:
        other: int = table[at(slot)]
        difference = 0
        for word in range(keys.shape[1]):
            difference |= keys[at(other), word] ^ keys[at(row), word]
        if difference == 0:
            return other
        slot = (slot + 1) & (slots - 1)
    table[at(slot)] = row
    return row


@inlined
def members(keys: Ints, node: int, items: Ints) -> int:
    """List a set in `items`, and return its size."""
    count = 0
    for word in range(keys.shape[1]):
        bits = keys[at(node), word]
        while bits:
            items[at(count)] = 64 * word + lowest(bits)
            count += 1
            bits &= bits - 1
    return count


@inlined
def slots_for(rows: int) -> int:
    """Return the size of a table for `intern` that this many rows leave over half empty."""
    slots = 256
    while slots <= 2 * rows:
        slots *= 2
    return slots


def as_row(bits: int, size: int) -> Ints:
    """Return the words of a set of some of `size` items, given as the bits of one number."""
    return np.frombuffer(bytearray(bits.to_bytes((size + 63) // 64 * 8, "little")), np.int64)
