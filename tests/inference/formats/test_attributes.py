import pytest

from inference.errors import InputError
from inference.formats import add_attributes
from inference.rankings import Rankings
from tests.inference.formats.helpers import workbook

COURSES = Rankings.from_lists([["DN1", "TR2", "CK3"]])
ROWS = [["College", "Code"], ["Trinity", "tr2"], ["Other", "XX9"], ["Dublin", "DN1"]]


@pytest.mark.parametrize(
    "data",
    [("Courses\n" + "\n".join(map(";".join, ROWS))).encode(), workbook(Empty=[], Items=ROWS)],
    ids=["csv", "xlsx"],
)
def test_the_column_of_labels_is_found_and_gaps_are_noted(data):
    rankings, notes = add_attributes(COURSES, data)
    assert rankings.attributes == {"College": ("Dublin", "Trinity", "")}
    assert '"CK3"' in notes[0]


def test_without_a_header_the_second_column_is_the_name():
    assert add_attributes(COURSES, b"DN1,Arts\nTR2,Law\n")[0].attributes["Name"][1] == "Law"


@pytest.mark.parametrize(
    ("data", "message"), [(b"a,b\nc,d\n", "No column"), (b"id,x\nDN1,a\nDN1,b\n", "Line 3")]
)
def test_a_file_that_does_not_fit_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        add_attributes(COURSES, data)
