import io

import numpy as np
import pytest

from inference.errors import InputError
from inference.formats import read_poset
from tests.inference.formats.helpers import workbook

VEE = [("a", "b"), ("a", "c")]


@pytest.mark.parametrize(
    "data",
    [
        b"before,after\na,b\na,c\nd,\n",
        b"Tasks\n\nnote;After;Before\nx;b;a\ny;c;a\nz;;d\n",
        b"source,target,weight\na,b,1\na,c,1\nd,,1\n",
        b"a,b\na,c\nd\n",
        b"before,after\na,b\nbefore,after\na,c\nd,\n",
        b"V1,V2\na,b\na,c\nd,\n",
        b"Task,Depends on\nb,a\nc,a\nd,\n",
        b"# edges\na b\na  c\nd\n",
        b"a > b\na > c\nd\n",
        b"a -> b\na -> c\nd\n",
        b",a,b,c,d\na,0,1,1,0\nb,0,0,0,0\nc,0,0,0,0\nd,0,0,0,0\n",
        "from\tto\r\na\tb\r\na\tc\r\nd\t\r\n".encode("utf-16"),
        workbook(Notes=[["Read me"]], Spare=[], Edges=[["higher", "lower"], *VEE, ["d"]]),
    ],
    ids=range(13),
)
def test_named_items_in_every_form(data):
    poset = read_poset(data)
    assert (poset.items, poset.relations) == (("a", "b", "c", "d"), VEE)


@pytest.mark.parametrize(
    "data",
    [b"0 0 0 \n1 0 0 \n0 0 0 \n", b"1,0,0\n1,1,0\n0,0,1", b"3\n1 0\n", b"3\n0 0 0\n1 0 0\n0 0 0\n"],
)
def test_numbered_items_keep_their_order_and_their_loners(data):
    poset = read_poset(data)
    assert (poset.items, poset.relations) == (("0", "1", "2"), [("1", "0")])


@pytest.mark.parametrize(
    "text", ["a,b\nc,d", "v1,v2\nv3,v4", "tea,milk", "tea,milk\nmilk,first\nfirst,second"]
)
def test_a_first_row_that_is_like_the_others_is_a_relation(text):
    assert read_poset(text.encode()).relations == [tuple(row.split(",")) for row in text.split()]


def test_numbers_as_numpy_and_pandas_save_them():
    matrix = io.BytesIO()
    np.savetxt(matrix, np.eye(3, k=1))
    for data in (matrix.getvalue(), b"from,to\n0,1.0\n1,2.0\n2,NA\n"):
        assert read_poset(data).relations == [("0", "1"), ("1", "2")]


def test_an_accent_or_a_space_typed_in_two_ways_is_one_item():
    assert len(read_poset("a > caf\u00e9 noir\ncafe\u0301\u00a0noir > b".encode()).items) == 3


def test_small_files_of_numbers():
    assert read_poset(b"0 1\n0 0\n").relations == [("0", "1")]
    assert read_poset(b"0 1\n0 2\n").relations == [("0", "1"), ("0", "2")]
    assert read_poset(b"u,v\n1,2\n1,3\n").items == ("1", "2", "3")
    assert read_poset(b"3\n").items == ("0", "1", "2")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"Task,Needs\nb,a\n", "which column is higher"),
        (b"4 3\n0 1\n0 2\n1 3\n", "Line 1: this may be a relation"),
        (b"My poset\n\na,b\n", "Line 1: .* may be a title"),
        (b"My poset\na,b\n", "Line 1: .* may be a title"),
        (b"# today\nMy poset\na > b\n", "Line 2: .* may be a title"),
        (b"Drinks\n\ntea > milk\n", "Line 1: .* may be a title"),
        (b"vorher,nachher\ntea,milk\n", "Line 1: .* a header"),
        (b"Kind,Eltern\n2,1\n3,1\n", "Line 1: .* which column is higher"),
        (b"from,to\nTea,milk\njam,tea\n", 'Line 3: "tea" is almost "Tea"'),
        (b"from,to\na,b\n#REF!,b\n", "Line 3: .* formula"),
        (b"x,y\na,b\na,c\n", "Line 1: .* a header"),
        (b"0,1\ntea,milk\n", "Line 1: .* a header"),
        (b"a,b\nb,a\n", "cycle: a > b > a"),
        (b"0 1 0\n0 0 1\n", "Line 2: .* must be square"),
        (b"0 1 0\n0 0 2\n0 0 0\n", "Line 2: .* 0 or 1"),
        (b"3\n0 1\n1 7\n", "Line 3: .* from 0 to 2"),
        (b"a,b\nb,c,d\n", "Line 2: expected two items"),
        (b"before,after\na,b\nb,c,d\n", "Line 3"),
        (b"99999999999\n0 1\n", "claims .* The limit is"),
        (b"100001\n0 1\n", "most allowed"),
    ],
)
def test_damage_is_reported(data, message):
    with pytest.raises(InputError, match=message):
        read_poset(data)
