"""Random rankings, saved in random ways, read back right or raise a question. Never wrong."""

from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from inference.formats import Question
from tests.inference.formats.helpers import orders
from tests.inference.formats.test_tables import saved

NAMES = [
    ["1", "2", "3", "4", "5", "6"],
    ["12", "40", "7", "101", "33", "5"],
    ["Fig", "Lime", "Mint", "Plum", "Sloe", "Yam"],
    ["A", "B", "C", "D", "E", "F"],
    ["Lee, Ann", "Roy, Bo", "Ek, Cy", "Li, Di", "Oz, Ed", "Wu, Flo"],
    ["Team", "Pay", "Time", "Location", "Status", "Growth"],
    ["Home", "Away", "Top", "Bottom", "Left", "Right"],
    ["Route 66", "7 Up", "Area 51", "Catch-22", "U2", "B52"],
    ["First Bank", "Second Cup", "Top Gun", "Choice Hotels", "Place Inn", "Third Man"],
]
EXTRAS = {
    "id": lambda k: k + 1,
    "Respondent ID": lambda k: f"R_{k}x",
    "Timestamp": lambda k: f"2024-01-{k + 1:02} 10:00",
    "Name": lambda k: f"Smith, {chr(65 + k)}",
    "Age": lambda k: 20 + 3 * k % 11,
    "Precinct": lambda k: 1 + k % 2,
    "weight": lambda k: 1,
    "Comments": lambda k: ["", "good; could be better, though"][k % 2],
}


def as_orderings(lists, items):
    width = max(2, *map(len, lists))
    header = [f"Choice {k + 1}" for k in range(width)]
    pad = "0" if items[0] == "1" and len(lists) % 2 else ""
    return header, [[row + [pad] * (width - len(row))] for row in lists]


def as_ranks(lists, items):
    return items, [[[row.index(x) + 1 if x in row else "" for x in items]] for row in lists]


def as_cell(lists, items):
    return ["Ranking"], [[[";".join(row) + ";"]] for row in lists]


def as_long(lists, items):
    rows = [[[n, x, k] for k, x in enumerate(row, 1)] for n, row in enumerate(lists, 1)]
    return ["voter", "candidate", "rank"], rows


def random_file(rng):
    """Return a table's text, and the rankings that it holds."""
    items = rng.choice(NAMES)[: rng.randint(2, 6)]
    shortest = rng.choice([1, 2, len(items)])
    lists = [rng.sample(items, len(items))]
    lists += [
        rng.sample(items, rng.randint(shortest, len(items))) for _ in range(rng.randint(2, 20))
    ]
    rng.shuffle(lists)
    header, people = rng.choice([as_orderings, as_ranks, as_cell, as_long])(lists, items)
    before, after = rng.sample(sorted(EXTRAS), 2)
    before, after = [before] * rng.randint(0, 1), [after] * rng.randint(0, 1)
    rows = [before + header + after] + [
        [EXTRAS[name](k) for name in before] + row + [EXTRAS[name](k) for name in after]
        for k, person in enumerate(people)
        for row in person
    ]
    titles = rng.choice(
        [[], [["Our survey"], []], [["Survey", "2024"], []], [["Rank the options"]]]
    )
    return saved(titles + rows, rng.choice(",;\t")), [">".join(row) for row in lists]


@settings(max_examples=300)
@given(st.randoms(use_true_random=True))
def test_a_table_is_read_right_or_asked_about(rng):
    text, expected = random_file(rng)
    with suppress(Question):
        assert orders(text) == expected
