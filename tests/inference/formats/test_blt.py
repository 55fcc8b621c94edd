import pytest

from inference.errors import InputError, TooBigError
from tests.inference.formats.helpers import orders, read

BALLOTS = "3 1\n2 1 2 0\n1 3 0\n1 0\n0\n"
PLAIN = BALLOTS + '"Al"\n"Bo"\n"Cy"\n"Ward"\n'
FORMS = [
    PLAIN,
    PLAIN.replace("\n", " "),
    PLAIN.replace("\n", ",\n"),
    "# Counted today\n" + PLAIN.replace("2 1 2 0", "(p7) 2 1 2 0 # twice") + "Free text\n",
    BALLOTS + "Al\nBo\nCy\nWard\n",
    BALLOTS + '"""Al"""\n"""Bo"""\n"""Cy"""\n',
    BALLOTS + "# ALTERNATIVE NAME 1: Al\n# ALTERNATIVE NAME 2: Bo\n# ALTERNATIVE NAME 3: Cy\nWard",
    '3,1,\n2,1,2,\n1,3,\n1,\n"Candidate 1","Al","X",\n"Candidate 2","Bo","Y",\n'
    '"Candidate 3","Cy","Z",\n"Ward",',
    "3;1;;\n2;1;2;\n1;3;;\n1;;;\nCandidate 1;Al;;\nCandidate 2;Bo;;\nCandidate 3;Cy;;\n",
]


@pytest.mark.parametrize("text", FORMS)
def test_every_form_gives_the_same_ballots(text):
    rankings = read(text).rankings
    assert orders(text) == ["Al>Bo", "Al>Bo", "Cy"]
    assert (rankings.items, rankings.empty, rankings.lists) == (("Al", "Bo", "Cy"), 1, "top")


def test_a_party_in_doubled_quotes_follows_the_name():
    assert read(PLAIN.replace('"Al"', '"Al ""Green"""')).rankings.items[0] == "Al (Green)"


def test_ties_and_skipped_ranks():
    text = PLAIN.replace("1 3 0", "1 3=1 - 2 0")
    assert orders(text)[-1] == "Al=Cy>Bo"
    assert orders(text, skips="cut")[-1] == "Al=Cy"
    assert read(text, ties="overvote").rankings.empty == 2


def test_withdrawn_candidates_stay_unless_dropped():
    text = PLAIN.replace("3 1\n", "3 1\n-1\n").replace("1 3 0", "1 3 1=2 0")
    assert orders(text) == ["Al>Bo", "Al>Bo", "Cy>Al=Bo"]
    assert orders(text, withdrawn="drop") == ["Bo", "Bo", "Cy>Bo"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN.replace("1 3 0", "1 4 0"), "Line 3: .* outside 1 to 3"),
        (PLAIN.replace("1 3 0", "1 3"), "Line 3: .* does not end in 0"),
        (PLAIN.replace("1 3 0", "1.5 3 0"), "Line 3: .* whole count"),
        ("3 1\n2 1 2 0\n1 3 0\n", "Line 3: .* lone 0"),
        (BALLOTS + "Al A\nBo B\n", "Line 7: .* names 2 of its 3"),
        (BALLOTS + "Al A B\n", "Line 6: .* names 1 of its 3"),
        ("3,1,\n2,1,2,\n1,3,\n", "Line 3: .* before the candidates"),
    ],
)
def test_damage_is_reported(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_an_absurd_number_of_candidates_is_refused():
    with pytest.raises(TooBigError):
        read(PLAIN.replace("3 1", "3000000000 1", 1))


def test_a_csv_ballot_that_has_lost_its_count_is_refused():
    with pytest.raises(InputError, match=r"Line 3: .* no count"):
        read('2,1,\n3,1,2,\n,2,1,\n"Candidate 1","A",\n"Candidate 2","B",\n')
