"""Whatever the bytes and options, a reader gives sound rankings or our own error."""

from contextlib import suppress

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from inference.errors import InputError
from inference.formats import add_attributes, csv_pieces, read_poset, summarise
from inference.formats.tables.layouts import LAYOUTS
from inference.rankings import Rankings
from tests.inference.formats import test_abif, test_blt, test_layouts, test_preflib
from tests.inference.formats.helpers import read

SMALL = Rankings.from_lists([["A", ("B", "C")], ["B"]])
SAMPLES = [
    sample.encode() if isinstance(sample, str) else sample
    for sample in [
        test_preflib.NEW,
        test_preflib.OLD,
        test_abif.HEAD + "2:A>B=C\n1:A/2,B/3\n",
        "".join(csv_pieces(SMALL)),
        *test_blt.FORMS,
        *(case[0] for case in [*test_layouts.FILES.values(), *test_layouts.ASKED.values()]),
        "0 1 0\n0 0 1\n0 0 0\n",
        "3\n0 1\n",
    ]
]
NOISE = st.binary(max_size=3) | st.sampled_from(
    [*(bytes([byte]) for byte in b'\n,;"{}:>=#-019 '), b"NA", b"9" * 25, "\u00b2".encode()]
)
OPTIONS = st.just({}) | st.fixed_dictionaries(
    {},
    optional={
        "layout": st.sampled_from(list(LAYOUTS)),
        "columns": st.sampled_from([["1"], ["1-2"], ["2-3"], ["1-4"]]),
        "header_line": st.integers(0, 3),
        "best": st.sampled_from(["low", "high"]),
        "judges_in": st.sampled_from(["rows", "columns"]),
    },
)


@st.composite
def mangled(draw):
    data = draw(st.sampled_from(SAMPLES))
    for _ in range(draw(st.integers(0, 3))):
        at = draw(st.integers(0, len(data)))
        data = data[:at] + draw(NOISE) + data[at + draw(st.sampled_from([0, 1, 5, 999])) :]
    return data


def check_sound(rankings):
    assert len(set(rankings.items)) == len(rankings.items)
    assert (rankings.counts > 0).all()
    assert (rankings.lengths > 0).all()
    assert 0 <= rankings.picks.min() <= rankings.picks.max() < len(rankings.items)
    assert not rankings.tied[rankings.starts[:-1]].any()
    assert all(len(set(row)) == len(row) for row in np.split(rankings.picks, rankings.starts[1:-1]))
    assert summarise(rankings)["lengths"]


@settings(max_examples=1000)
@given(mangled(), OPTIONS)
def test_mangled_bytes_give_only_our_own_error(data, options):
    with suppress(InputError):
        check_sound(read(data, **options).rankings)
    with suppress(InputError):
        read_poset(data)
    with suppress(InputError):
        add_attributes(SMALL, data)
