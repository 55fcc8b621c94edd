from experiments.models import Poset, ReferenceRanking

ADD_POSET = "/admin/experiments/poset/add/"


def test_a_poset_is_typed_tagged_and_curated(admin_client):
    typed = {
        "name": "Drinks",
        "text": "tea > coffee > milk\nwater",
        "tags": "B, a",
        "curated": "on",
    }
    admin_client.post(ADD_POSET, typed)
    poset = Poset.objects.get()
    assert poset.items == ["tea", "coffee", "milk", "water"]
    assert poset.relations == [["tea", "coffee"], ["coffee", "milk"]]
    assert (poset.tags, poset.curated, poset.size) == ("a, b", True, 4)
    for query, count in (({"q": "coffee"}, 1), ({"q": "juice"}, 0), ({"tag": "b"}, 1)):
        assert (
            admin_client.get("/admin/experiments/poset/", query).context["cl"].result_count == count
        )


def test_a_cycle_is_spelled_out_and_the_stored_poset_is_kept(admin_client):
    admin_client.post(ADD_POSET, {"name": "Kept", "text": "a > b"})
    change = f"/admin/experiments/poset/{Poset.objects.get().pk}/change/"
    page = admin_client.post(change, {"name": "Kept", "text": "a > b > c\nc > a"})
    assert "a &gt; b &gt; c &gt; a" in page.text
    assert Poset.objects.get().relations == [["a", "b"]]


def test_a_reference_ranking_refuses_a_repeated_item(admin_client):
    add = "/admin/experiments/referenceranking/add/"
    assert "2 times" in admin_client.post(add, {"name": "R", "text": "a > b > a"}).text
    admin_client.post(add, {"name": "R", "text": "a > b > c"})
    assert ReferenceRanking.objects.get().items == ["a", "b", "c"]


def test_an_administrator_does_not_see_private_posets(admin_client, user):
    Poset.objects.create(owner=user, name="Private", items=["a"], relations=[])
    assert "Private" not in admin_client.get("/admin/experiments/poset/").text
