import pytest

from experiments.web.forms import ValueField


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        (".5", 0.5),
        (" 1e-3 ", 0.001),
        ("0.2, .7", [0.2, 0.7]),
        ("[[1], [0.5, 0.5]]", [[1], [0.5, 0.5]]),
    ],
)
def test_values_are_read_as_people_type_them_and_shown_so_that_they_read_back(typed, value):
    field = ValueField()
    assert field.clean(typed) == field.clean(field.prepare_value(value)) == value
