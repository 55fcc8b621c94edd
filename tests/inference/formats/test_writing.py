import csv

from hypothesis import given
from hypothesis import strategies as st

from inference.formats import csv_pieces, preflib_pieces, read_rankings, write_rankings
from inference.formats.text import clean
from inference.rankings import Rankings
from tests.inference.formats.helpers import read, tally

TRICKY = [
    "NA",
    "overvote",
    "0",
    "1.0",
    "=1+1",
    "'a",
    "-",
    "a,b",
    'a"b',
    "# x",
    "a;=b",
    "{1}",
    "a>b",
]
LABELS = st.sampled_from(TRICKY) | st.text(min_size=1, max_size=6).map(clean).filter(bool)


@st.composite
def rankings(draw):
    items = draw(st.lists(LABELS, min_size=1, max_size=7, unique=True))
    rows = [[]]
    for _ in range(draw(st.integers(1, 6))):
        places = []
        for item in draw(st.lists(st.sampled_from(items), min_size=1, unique=True)):
            if not places or draw(st.booleans()):
                places.append([])
            places[-1].append(item)
        rows.append(places)
    counts = [draw(st.integers(0, 3))] + [draw(st.integers(1, 10**6)) for _ in rows[1:]]
    lists = draw(st.sampled_from([None, "top", "subset", "open"]))
    return Rankings.from_lists(rows, counts=counts, items=items, lists=lists)


@given(rankings(), st.sampled_from([csv_pieces, preflib_pieces]))
def test_an_export_reads_back_the_same(original, write):
    again = read("".join(write(original))).rankings
    assert tally(again) == tally(original)
    assert (again.items, again.lists, again.empty) == (
        original.items,
        original.lists,
        original.empty,
    )


def test_csv_keeps_the_order_of_rows_and_their_judges(tmp_path):
    original = read("judge,winner,loser\nx,A,B\ny,B,C\nx,C,A\n").rankings
    write_rankings(original, tmp_path / "pairs.csv")
    again = read_rankings(tmp_path / "pairs.csv")
    assert again.judges.tolist() == [0, 1, 0]
    assert again.picks.tolist() == original.picks.tolist()


def test_no_cell_of_the_csv_is_a_formula():
    text = "".join(csv_pieces(Rankings.from_lists([["=1+1", "+1", "-1", "@x"]])))
    cells = {cell for row in csv.reader(text.splitlines()) for cell in row}
    assert {"'=1+1", "'+1", "'-1", "'@x"} <= cells
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)


def test_an_export_is_known_after_a_spreadsheet_has_changed_it():
    original = Rankings.from_lists([["a", "b"], ["b"]], counts=[2, 1], lists="top")
    header, *rows = "".join(csv_pieces(original)).removeprefix("\ufeff").splitlines()
    again = read("\n".join(["Our data", f"note,{header.upper()}", *(f"x,{r}" for r in rows)]))
    assert (tally(again.rankings), again.rankings.lists) == (tally(original), "top")
