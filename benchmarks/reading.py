"""Time and memory of reading ranking files, and the speed beside preflibtools.

    pip install preflibtools
    python -m benchmarks.reading [--sizes 50000 500000] [--limits] [PREFLIB_FILE ...]

preflibtools is GPL, so it is no dependency. Without it, that comparison is left out.
"""

import argparse
import importlib.util
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np

from inference.formats import preflib_pieces, read_file
from inference.rankings import Rankings

Lists = list[list[int]]
ITEMS, LONGEST = 20, 8


def random_lists(size: int, items: int = ITEMS) -> Lists:
    rng = np.random.default_rng(size)
    gaps = rng.integers(1, max(items // LONGEST, 2) + 1, (size, LONGEST))
    picks = rng.permuted(
        (rng.integers(items, size=(size, 1)) + gaps.cumsum(axis=1)) % items, axis=1
    )
    lengths = rng.integers(3, LONGEST + 1, size).tolist()
    return [row[:length] for row, length in zip((picks + 1).tolist(), lengths, strict=True)]


def preflib(lists: Lists) -> Iterable[str]:
    return preflib_pieces(Rankings.from_lists(lists))


def blt(lists: Lists) -> Iterable[str]:
    yield f"{ITEMS} 1\n"
    yield from (f"1 {' '.join(map(str, row))} 0\n" for row in lists)
    yield "0\n" + "".join(f'"Item {k + 1}"\n' for k in range(ITEMS))


def abif(lists: Lists) -> Iterable[str]:
    return (f"1:{'>'.join(f'c{k}' for k in row)}\n" for row in lists)


def orderings(lists: Lists) -> Iterable[str]:
    yield "id," + ",".join(f"Rank {k + 1}" for k in range(LONGEST)) + "\n"
    for number, row in enumerate(lists):
        yield f"{number},{','.join(f'c{k}' for k in row)}{',' * (LONGEST - len(row))}\n"


def ranks(lists: Lists) -> Iterable[str]:
    yield ",".join(f"Item {k + 1}" for k in range(ITEMS)) + "\n"
    for row in lists:
        place = {item: str(rank) for rank, item in enumerate(row, 1)}
        yield ",".join(place.get(k + 1, "") for k in range(ITEMS)) + "\n"


def cell(lists: Lists) -> Iterable[str]:
    yield "id,ranking\n"
    yield from (f"{n},{';'.join(f'c{k}' for k in row)};\n" for n, row in enumerate(lists))


def long(lists: Lists) -> Iterable[str]:
    yield "judge,item,rank\n"
    for number, row in enumerate(lists):
        yield from (f"{number},c{item},{rank}\n" for rank, item in enumerate(row, 1))


def pairs(lists: Lists) -> Iterable[str]:
    yield "judge,winner,loser\n"
    yield from (f"{number // 20},c{row[0]},c{row[1]}\n" for number, row in enumerate(lists))


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    best = float("inf")
    for _ in range(repeats):
        start = time.process_time()
        work()
        best = min(best, time.process_time() - start)
    return best


def peak_megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def measure(folder: Path, write: Callable[[Lists], Iterable[str]], lists: Lists) -> Path:
    path = folder / f"{write.__name__}-{len(lists)}.{'soi' if write is preflib else 'txt'}"
    with path.open("w") as file:
        file.writelines(write(lists))
    read = partial(read_file, path)
    rankings = read().rankings
    assert rankings.total == len(lists)
    print(
        f"| {write.__name__} | {len(lists):,} | {len(rankings.items):,} "
        f"| {path.stat().st_size / 1e6:.1f} | {seconds(read, 1 + (len(lists) < 10**6)):.2f} "
        f"| {peak_megabytes(read):.0f} |",
        flush=True,
    )
    return path


def compare(paths: list[Path]) -> None:
    from preflibtools.instances import OrdinalInstance

    print("\n| File | rankweb (s) | preflibtools (s) | Ratio |\n|---|---|---|---|")
    for path in paths:
        ours, theirs = (
            seconds(partial(read_file, path)),
            seconds(partial(OrdinalInstance, str(path))),
        )
        print(f"| {path.name} | {ours:.4f} | {theirs:.4f} | {theirs / ours:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="more PrefLib files to compare on")
    parser.add_argument("--sizes", nargs="+", type=int, default=[50_000, 500_000])
    parser.add_argument("--limits", action="store_true", help="5 million lists of 100,000 items")
    arguments = parser.parse_args()
    print(
        "| Form | Rankings | Items | File (MB) | CPU (s) | Peak (MB) |\n|---|---|---|---|---|---|"
    )
    with tempfile.TemporaryDirectory() as name:
        samples = [random_lists(size) for size in arguments.sizes]
        paths = [
            measure(Path(name), write, lists)
            for write in (preflib, blt, abif, orderings, ranks, cell, long, pairs)
            for lists in samples
        ]
        for write in (preflib, orderings) if arguments.limits else ():
            measure(Path(name), write, random_lists(5_000_000, 100_000))
        if importlib.util.find_spec("preflibtools"):
            compare([path for path in paths if path.suffix == ".soi"] + arguments.files)


if __name__ == "__main__":
    main()
