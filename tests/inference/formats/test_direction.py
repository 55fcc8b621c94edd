"""Points that count 1, 2, 3 look like ranks. Any sign of them must bring a question."""

import pytest

from tests.inference.formats.helpers import orders, question, read, workbook

BODY = "3,1,2\n1,2,3\n2,3,1\n3,2,1\n"
TABLE = "A,B,C\n" + BODY


def asked_as(prompt):
    return ",".join(f'"{prompt} [{item}]"' for item in "ABC") + "\n" + BODY


SIGNS = {
    "title": "Jury points, 2024\n\n" + TABLE,
    "legend": "Our vote\n3 = best\n\n" + TABLE,
    "comment": "# Borda count\n" + TABLE,
    "footnote": TABLE + "\nNote: higher numbers are better\n",
    "sheet": workbook(Punkte=[line.split(",") for line in TABLE.split()]),
    "ranked by points": asked_as("Rank these by giving points"),
    "instruction": asked_as("Rank these, and give 3 to your favourite"),
    "short list": TABLE + "3,,2\n",
    "tie at the top": TABLE + "3,3,1\n",
    "ratings": TABLE + "2,2,2\n2,3,2\n1,,\n",
    "from zero": "A,B,C\n2,0,1\n0,1,2\n",
    "short lists, called ranks": asked_as("Rank these") + "3,,2\n,3,\n",
    "points over items": "Points given\n\nvoter,1,2,3\nx,B,C,A\ny,A,B,C\n",
}


@pytest.mark.parametrize("sign", SIGNS)
def test_a_sign_of_points_brings_a_question(sign):
    assert question(SIGNS[sign]).option == "best"
    assert orders(SIGNS[sign], best="high")[0] == "A>C>B"


def test_the_name_of_the_file_is_a_sign_but_its_folder_is_not():
    assert question(TABLE, name="jury_points.csv").option == "best"
    assert orders(TABLE, "points/jury.csv")[0] == "B>C>A"


@pytest.mark.parametrize(
    "text",
    [
        asked_as("Rank your goals, 1 being your favourite and 3 being your least favourite"),
        "Scores and more\n\n" + asked_as("Rank these"),
        "Grade 5 survey\n\n" + TABLE,
        TABLE + "1,,2\n1,1,3\n1,,3\n",
    ],
)
def test_ranks_need_no_answer(text):
    assert orders(text)[0] == "B>C>A"


def test_the_report_says_when_only_the_counting_showed_ranks():
    assert "1 was read as the best" in read(TABLE).report["notes"][0]
    assert not read(asked_as("Rank these")).report["notes"]
