import json
import random
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference.errors import InputError
from inference.posets import Poset, Recipe, format_poset, parse_poset, random_poset, random_queries


def test_items_keep_their_first_appearance_and_repeats_are_dropped():
    poset = Poset.from_relations([("b", "a"), ("b", "a"), ("c", "b")], items=["z", "a"])
    assert poset.items == ("z", "a", "b", "c")
    assert poset.relations == [("b", "a"), ("c", "b")]


@pytest.mark.parametrize(
    ("text", "cycle"),
    [("a > b > a", "a > b > a"), ("x > a > b > c\nc > a", "a > b > c > a"), ("a > a", "a > a")],
)
def test_a_cycle_is_spelled_out(text, cycle):
    with pytest.raises(InputError, match=f"cycle: {cycle}"):
        parse_poset(text)


def test_covers_leave_out_implied_relations_across_many_items():
    names = [str(item) for item in range(5000)]
    rng = random.Random(1)
    implied = [tuple(names[i] for i in sorted(rng.sample(range(5000), 2))) for _ in range(5000)]
    poset = Poset.from_relations([*implied, *pairwise(names)], names)
    assert poset.covers() == list(pairwise(names))


def test_typed_text_may_have_comments_quotes_and_lone_names():
    poset = parse_poset('# drinks\r\n green tea>"a > b" > #1\n\nwater\n')
    assert poset.items == ("green tea", "a > b", "#1", "water")
    assert poset.relations == [("green tea", "a > b"), ("a > b", "#1")]


@pytest.mark.parametrize(
    "line", ["a > b, b > c", "a -> b", "a >= b", "a < b", "a >", "a >> b", '"a > b', r'"\q" > b']
)
def test_an_unclear_line_is_refused_by_number(line):
    with pytest.raises(InputError, match="Line 2"):
        parse_poset(f"x > y\n{line}")


@given(st.lists(st.text('ab >"#\\,-\n\u2028é', max_size=4), min_size=2, unique=True), st.randoms())
def test_formatting_is_the_inverse_of_parsing(names, rng):
    pairs = [sorted(rng.sample(range(len(names)), 2)) for _ in range(rng.randrange(6))]
    poset = Poset.from_relations([(names[b], names[a]) for a, b in pairs], names)
    assert parse_poset(format_poset(poset)) == poset


def test_the_first_seed_gives_the_reference_workload(shared):
    lines = (shared / "posets/paper.jsonl").read_text().splitlines()
    for query, line in zip(random_queries(), lines, strict=True):
        assert query.items() <= json.loads(line).items()


def test_a_random_poset_lists_every_item_and_follows_its_seed():
    assert random_poset(Recipe(12), 3) == random_poset(Recipe(12), 3) != random_poset(Recipe(12), 4)
    assert random_poset(Recipe(12), 3).items == tuple(map(str, range(12)))


def test_a_recipe_that_cannot_give_a_relation_is_refused():
    with pytest.raises(InputError, match="too small"):
        random_poset(Recipe(5, (0, 0)))
