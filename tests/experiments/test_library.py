import pytest

from experiments.inputs import parse_ranking
from experiments.models import Poset


@pytest.mark.parametrize("text", ["a > b c > d", " a,b c , d ", "a\r\n\r\nb c\r\nd\r\n"])
def test_a_ranking_may_be_typed_in_several_ways(text):
    assert parse_ranking(text) == ["a", "b c", "d"]


def test_a_user_keeps_a_poset(signed_in, user):
    signed_in.post("/library/posets/new", {"name": "Mine", "text": "a > b", "curated": "on"})
    poset = Poset.objects.get()
    assert (poset.owner, poset.curated, poset.relations) == (user, False, [["a", "b"]])
    assert "Mine" in signed_in.get("/library/", {"q": "mine"}).text


def test_saving_a_curated_poset_makes_a_private_copy(signed_in, user):
    curated = Poset.objects.create(name="Ours", items=["a"], relations=[], curated=True)
    signed_in.post(curated.get_absolute_url(), {"name": "Changed", "text": "b > a"})
    assert list(Poset.objects.order_by("pk").values_list("name", "owner", "curated")) == [
        ("Ours", None, True),
        ("Changed", user.pk, False),
    ]


def test_the_preview_spells_out_a_cycle(signed_in):
    preview = signed_in.post("/library/posets/preview", {"text": "a > b\nb > a"})
    assert "a &gt; b &gt; a" in preview.text


def test_the_api_keeps_posets_and_leaves_one_alone_on_bad_input(api):
    pk = api.send("/posets", {"name": "P", "relations": "a > b", "items": ["z"]}).json()["id"]
    refused = api.send(f"/posets/{pk}", {"name": "P", "relations": [["a", "a"]]}, "put")
    assert "cycle" in refused.json()["error"]
    assert api.fetch(f"/posets/{pk}")["items"] == ["z", "a", "b"]
    api.send(f"/posets/{pk}", method="delete")
    assert api.fetch("/posets")["items"] == []
