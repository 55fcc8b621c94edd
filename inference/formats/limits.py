"""The sizes past which a file is refused."""

from inference.errors import TooBigError

MAX_BYTES = 256 * 2**20

LIMITS = {
    "bytes": MAX_BYTES,
    "bytes once unpacked": 4 * MAX_BYTES,
    "bytes in an item file": 50 * 2**20,
    "items": 200_000,
    "columns": 250_000,
    "rankings": 20_000_000,
    "cells": MAX_BYTES,
    "cells in a sheet": 30_000_000,
    "people": 10**12,
}


def check_size(size: float, unit: str, subject: str = "The file has") -> None:
    """Refuse a size that is past the limit for its unit."""
    if size > LIMITS[unit]:
        raise TooBigError(f"{subject} {int(size):,} {unit}. The limit is {LIMITS[unit]:,}.")
