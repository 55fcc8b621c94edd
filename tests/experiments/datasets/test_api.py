import pytest

from experiments.datasets.services import load_rankings
from experiments.models import Blob, Dataset, Run
from inference.formats import read_file
from tests.experiments.conftest import Api
from tests.experiments.datasets.files import DAMAGED, FRUIT, MATRIX, NAMES, file


def upload(api, text, **fields):
    return api.upload("/datasets", file=file(text), **fields).json()


def test_every_option_is_a_field(api):
    made = upload(api, MATRIX, layout="ranks", columns=["X1", "X3"], best="high", name="Mine")
    assert (made["name"], made["item_count"], made["ready"]) == ("Mine", 2, True)
    assert made["report"]["examples"] == ["X1, then X3"]


@pytest.mark.parametrize(
    ("text", "fields", "message"),
    [
        (DAMAGED, {}, "Line 4"),
        (MATRIX, {}, "--layout"),
        (FRUIT, {"list": "top"}, "no such setting"),
        (FRUIT, {"lists": "all"}, "lists"),
        (FRUIT, {"items": file("a,b\nc,d\n")}, "item file"),
    ],
)
def test_a_refused_file_stores_nothing(api, text, fields, message):
    answer = api.upload("/datasets", file=file(text), **fields)
    assert answer.status_code == 400
    assert message in answer.json()["error"]
    assert not Dataset.objects.exists()
    assert not Blob.objects.exists()


def test_a_preview_gives_the_question_as_data(api):
    question = api.upload("/datasets/preview", file=file(MATRIX)).json()["question"]
    assert (question["option"], set(question["choices"])) == ("layout", {"ranks", "orderings"})
    assert not Blob.objects.exists()


def test_reading_again_keeps_earlier_options_the_item_file_and_the_old_dataset(api):
    first = upload(api, FRUIT, skips="cut", items=file(NAMES))
    again = api.send(f"/datasets/{first['id']}/again", {"lists": "top"}).json()
    assert again["options"] == {"lists": "top", "skips": "cut"}
    assert again["report"]["summary"]["attributes"] == {"Colour": ["green", "purple", ""]}
    assert api.fetch(f"/datasets/{first['id']}")["lists"] == ""


def test_an_item_file_can_be_added_later_and_replaced(api):
    pk = upload(api, FRUIT)["id"]
    for text in ("code,Size\nFig,small\n", NAMES):
        api.upload(f"/datasets/{pk}/items", items=file(text))
    attributes = load_rankings(Dataset.objects.get()).attributes
    assert attributes == {"Colour": ("", "purple", "green")}


@pytest.mark.parametrize("form", ["csv", "preflib", "original"])
def test_each_download_reads_back(api, form):
    answer = api.get(f"/api/datasets/{upload(api, FRUIT)['id']}/export/{form}")
    rankings = read_file(answer.getvalue()).rankings
    assert [rankings.row(0), rankings.row(1)] == [[["Fig"], ["Lime"]], [["Lime"], ["<b>Mint"]]]


def test_others_see_only_a_shared_dataset_and_never_its_file(api, other):
    route, stranger = f"/datasets/{upload(api, FRUIT)['id']}", Api(other)
    assert stranger.get(f"/api{route}/export/csv").status_code == 404
    api.send(route, {"shared": True}, "patch")
    assert stranger.get(f"/api{route}/export/csv").status_code == 200
    assert list(stranger.fetch(route)["report"]) == ["summary"]
    refused = [
        stranger.get(f"/api{route}/export/original"),
        stranger.send(f"{route}/again", {}),
        stranger.send(route, {"name": "x"}, "patch"),
        stranger.upload(f"{route}/items", items=file(NAMES)),
        stranger.send(route, method="delete"),
    ]
    assert {answer.status_code for answer in refused} == {404}


def test_a_worker_reads_a_big_file(api, all_big, work):
    made = upload(api, FRUIT, lists="top", items=file(NAMES))
    assert not made["ready"]
    work()
    read = api.fetch(f"/datasets/{made['id']}")
    assert (read["ready"], read["ranking_count"]) == (True, 2)
    assert "Colour" in read["report"]["summary"]["attributes"]
    api.send(f"/datasets/{made['id']}", method="delete")
    assert not Run.objects.exists()
    assert not Blob.objects.exists()


def test_a_big_damaged_file_is_not_kept(api, all_big, work):
    pk = upload(api, DAMAGED)["id"]
    work()
    assert "Line 4" in api.fetch(f"/datasets/{pk}")["error"]
    assert not Blob.objects.exists()


def test_a_workers_question_is_answered_without_a_second_upload(api, all_big, work):
    pk = upload(api, MATRIX)["id"]
    work()
    assert api.fetch(f"/datasets/{pk}")["report"]["asks"]["option"] == "layout"
    again = api.send(f"/datasets/{pk}/again", {"layout": "ranks"}).json()
    work()
    assert api.fetch(f"/datasets/{again['id']}")["ranking_count"] == 2
