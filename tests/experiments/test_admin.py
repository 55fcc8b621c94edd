from django.core.files.uploadedfile import SimpleUploadedFile

from experiments.models import Poset, ReferenceRanking

POSETS = "/admin/experiments/poset/"
ADD_POSET = f"{POSETS}add/"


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


def upload(name, text):
    return SimpleUploadedFile(name, text.encode())


def test_a_poset_can_come_from_a_file(admin_client):
    admin_client.post(ADD_POSET, {"name": "N", "file": upload("n.csv", "from,to\na,b\nc,b\nc,d\n")})
    assert (Poset.objects.get().size, Poset.objects.get().poset_class) == (4, "polytree")


def test_generated_posets_export_and_import_unchanged(admin_client):
    admin_client.post(f"{POSETS}generate/", {"count": 3, "m": "30, 60", "seed": 5})
    fields = ("name", "tags", "size", "items", "relations", "poset_class")
    made = list(Poset.objects.values(*fields))
    chosen = {"action": "export", "_selected_action": [each.pk for each in Poset.objects.all()]}
    exported = admin_client.post(POSETS, chosen).getvalue().decode()
    Poset.objects.first().delete()
    page = admin_client.post(
        f"{POSETS}import/", {"chosen": upload("p.jsonl", exported)}, follow=True
    )
    assert "Added: 1. Left out as duplicates: 5." in page.text
    assert list(Poset.objects.values(*fields)) == made
    assert admin_client.get(POSETS, {"items": "31 to 100"}).context["cl"].result_count == 3


def test_one_bad_line_refuses_an_import(admin_client):
    lines = '{"m": 3, "edges": [[0, 1]]}\n{"m": 3, "edges": [[1, 1]]}\n'
    page = admin_client.post(f"{POSETS}import/", {"chosen": upload("p.jsonl", lines)})
    assert "p.jsonl, line 2: The relations contain a cycle" in page.text
    assert not Poset.objects.exists()


def test_the_same_order_typed_another_way_is_a_duplicate(admin_client):
    for name, text in [
        ("One", "a > b > c"),
        ("Other", "a > c > b"),
        ("Two", "b > c\na > c\na > b"),
    ]:
        page = admin_client.post(ADD_POSET, {"name": name, "text": text}, follow=True)
    assert "the same poset as “One”" in page.text
    listed = admin_client.get(POSETS, {"duplicates": "yes"}).context["cl"].result_list
    assert [poset.name for poset in listed] == ["One", "Two"]
