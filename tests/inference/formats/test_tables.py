"""Tables as people save them, with their habits, spoiled ballots and damage."""

import csv
import io

import pytest

from inference.errors import InputError
from tests.inference.formats.helpers import orders, read, workbook

FRUIT = ["Fig>Lime>Mint", "Lime>Mint>Fig", "Mint>Fig>Lime", "Fig>Mint>Lime"]
LISTS = [order.split(">") for order in FRUIT]
ITEMS = ["Fig", "Lime", "Mint"]
PLACES = [[order.index(item) + 1 for item in ITEMS] for order in LISTS]
CLEAN = {
    "orderings": [["rank1", "rank2", "rank3"], *LISTS],
    "ranks": [ITEMS, *PLACES],
    "cell": [["voter", "ranking"], *([k, ";".join(row) + ";"] for k, row in enumerate(LISTS))],
    "long": [
        ["judge", "item", "rank"],
        *([k, item, rank] for k, row in enumerate(LISTS) for rank, item in enumerate(row, 1)),
    ],
    "pairs": [["loser", "winner"], *(row[1::-1] for row in LISTS)],
}


def saved(rows, delimiter=","):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows(rows)
    return buffer.getvalue()


def with_column(rows, name, value):
    return [[name, *rows[0]], *([value(k), *row] for k, row in enumerate(rows[1:]))]


HABITS = {
    "clean": saved,
    "title": lambda rows: saved([["Fruit survey, spring"], [], *rows]),
    "unquoted title": lambda rows: "Fruit survey, spring\n\n" + saved(rows),
    "title with no gap": lambda rows: saved([["Results"], *rows]),
    "export details": lambda rows: "# Exported: today\n# By: the office, room 2\n" + saved(rows),
    "empty rows": lambda rows: saved([[], rows[0], [], *rows[1:3], ["", ""], *rows[3:], []]),
    "semicolons": lambda rows: saved(rows, ";"),
    "tabs": lambda rows: saved(rows, "\t"),
    "sep line": lambda rows: "sep=;\n" + saved(rows, ";"),
    "spaces": lambda rows: saved([[f" {cell} " for cell in row] for row in rows]),
    "byte-order mark": lambda rows: saved(rows).encode("utf-8-sig"),
    "utf-16": lambda rows: saved(rows, "\t").encode("utf-16"),
    "old mac line ends": lambda rows: saved(rows).replace("\r\n", "\r"),
    "columns reversed": lambda rows: saved([row[::-1] for row in rows]),
    "id": lambda rows: saved(with_column(rows, "ID", lambda k: k + 1)),
    "index": lambda rows: saved(with_column(rows, "", lambda k: k)),
    "count": lambda rows: saved(with_column(rows, "Count", lambda k: 1)),
    "age": lambda rows: saved(with_column(rows, "Age", lambda k: 20 + 7 * k)),
    "remarks": lambda rows: saved(with_column(rows, "Remarks", lambda k: "fine, thanks")),
    "row names from R": lambda rows: saved([rows[0], *with_column(rows, "", lambda k: k + 1)[1:]]),
    "header twice": lambda rows: saved([*rows[:3], rows[0], *rows[3:]]),
    "total": lambda rows: saved([*rows, ["Total", *[9] * (len(rows[0]) - 1)]]),
    "footnote": lambda rows: saved([*rows, [], ["Collected in the spring"]]),
    "rule": lambda rows: saved([rows[0], ["-"] * len(rows[0]), *rows[1:]]),
    "comment": lambda rows: saved([*rows[:2], ["# checked"], *rows[2:]]),
    "group names": lambda rows: saved([["Details", "Values"], *rows]),
    "workbook": lambda rows: workbook(Notes=[["Read me"], ["Made today"]], Data=rows, Spare=[]),
    "workbook, offset": lambda rows: workbook(Data=[["Title"], [], *([None, *r] for r in rows)]),
}


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("layout", CLEAN)
def test_a_table_as_people_save_it_reads_as_the_clean_one(layout, habit):
    expected = [order.rpartition(">")[0] for order in FRUIT] if layout == "pairs" else FRUIT
    assert orders(HABITS[habit](CLEAN[layout])) == expected


@pytest.mark.parametrize("label", ["NA", "None", "Lee, Ann", 'The "Rock"', "Renée", "寿司", "=1+1"])
@pytest.mark.parametrize("layout", CLEAN)
def test_odd_labels_stay_as_they_are(layout, label):
    rows = [[str(cell).replace("Lime", label) for cell in row] for row in CLEAN[layout]]
    expected = [order.replace("Lime", label) for order in orders(saved(CLEAN[layout]))]
    assert orders(saved(rows)) == expected


@pytest.mark.parametrize("layout", ["orderings", "cell", "long", "pairs"])
def test_letter_case_in_headers_does_not_matter(layout):
    header, *rows = CLEAN[layout]
    assert orders(saved([[name.upper() for name in header], *rows])) == orders(saved(CLEAN[layout]))


BALLOTS = "rank1,rank2,rank3\nA,A,B\nA,undervote,C\nB,overvote,C\novervote,A,B\nundervote,,\n"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ["A>B", "A>C", "B"]),
        ({"repeats": "drop"}, ["A>C", "B"]),
        ({"skips": "cut"}, ["A>B", "A", "B"]),
        ({"overvotes": "skip"}, ["A>B", "A>C", "B>C", "A>B"]),
        ({"overvotes": "drop"}, ["A>B", "A>C"]),
    ],
)
def test_spoiled_ballots_follow_the_policy_and_are_counted(options, expected):
    reading = read(BALLOTS, **options)
    assert orders(BALLOTS, **options) == expected
    assert reading.report["repairs"] == {"repeats": 1, "skipped_ranks": 1, "overvotes": 2}
    assert reading.rankings.empty == 5 - len(expected)


def test_only_ballots_and_pairs_say_what_a_missing_item_means():
    assert read(BALLOTS).rankings.lists == "top"
    assert read("winner,loser\nA,B\nB,C\n").rankings.lists == "subset"
    assert read("rank1,rank2\nA,B\nB,C\n").rankings.lists is None
    assert read(BALLOTS, lists="open").rankings.lists == "open"


def test_the_report_gives_columns_examples_and_near_duplicates():
    report = read("id,rank1,rank2\n1,Fig,Lime\n2,fig ,Fig\n").report
    assert report["columns_used"] == {"Ranks, best first": ["rank1", "rank2"]}
    assert report["examples"] == ["Fig, then Lime", "fig, then Fig"]
    assert '"Fig" and "fig"' in report["notes"][0]


def test_an_item_that_nobody_ranked_is_still_an_item():
    assert read("A,B,C,D,Comments\n1,,2,,\n,,1,,\n").rankings.items == ("A", "B", "C", "D")


def test_windows_text_keeps_its_accents():
    assert orders("rank1;rank2\nRenée;Zoë\n".encode("cp1252")) == ["Renée>Zoë"]
    assert orders("rank1;rank2\nŁódź;Brno\n".encode("cp1250"), encoding="cp1250") == ["Łódź>Brno"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A,B,C\n1,2,3\n\n2,x1,3\n3,1,2\n", 'Line 4: "x1" in the column "B" is not a rank'),
        ("A,B,C\n1,2,3\n2,x,y\n3,1,2\n1,3,2\n", 'Line 3: "x"'),
        ("A,B,C\nx,y,3\n3,1,2\n1,3,2\n2,1,3\n", 'Line 2: "x"'),
        ("rank1,rank2\nA,B\nLee, Ann,B\nB,A\n", "Line 3: the row has 3 cells"),
        ('rank1,rank2\nA,B\n"A,B\nB,A\n', "Line 3: a quote opens"),
        ('rank1,rank2\n"A,B\nB,A\n"C",A\n', "Line 2: a quote opens"),
        ("rank1,rank2,rank3\n" + "A,B,C\n" * 5 + "A,B", "Line 7: .* cut short"),
        ("n,rank1,rank2\n2,A,B\n1.5,B,A\n", 'Line 3: "1.5" .* whole number'),
        ("n,rank1,rank2\n2,A,B\n-1,B,A\n", 'Line 3: "-1" .* whole number'),
        ("n,rank1,rank2\n2,A,B\nmany,B,A\nfew,A,\n", 'Line 3: "many" .* whole number'),
        ("home,away,winner\nA,B,A\nB,C,B\nA,C,Z\n", 'Line 4: "Z" .* neither'),
        ("winner,loser\nA,B\nB,\n", "Line 3: .* names no item"),
        ("judge,item,rank\n1,A,1\n1,B,2\n,A,1\n", "Line 4: .* no judge"),
        ("judge,item,rank\n1,A,1\n1,B,2\nNA,A,1\n", "Line 4: .* no judge"),
        ("ranking,count,item,rank,judge,missing_items\n1,1,A,1,,1,1,B,2\n", "Line 2: .* 9 cells"),
        ("rank1,rank2\nA,B\n#REF!,A\n", "Line 3: .* formula"),
        (workbook(Data=[["A", "B"], [1, 2], ["#REF!", 1], [2, 1]]), 'Line 3: "#REF!"'),
        ("Q [A],Q [B],Q [C]\n1st,2nd,Last\n2nd,1st,Last\n", 'Line 2: "Last" .* scale'),
        ("rank1,rank2\n", "no rows"),
        ("\n \n", "empty"),
        ("town,mayor\nAyr,Al\nEly,Bo\n", "no rankings"),
    ],
)
def test_damage_is_reported_with_its_line_and_cause(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_utf_16_without_its_mark_needs_its_encoding():
    data = saved(CLEAN["orderings"]).encode("utf-16-le")
    with pytest.raises(InputError, match="option encoding"):
        read(data)
    assert orders(data, encoding="utf-16-le") == FRUIT
