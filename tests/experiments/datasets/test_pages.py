from django.urls import reverse

from experiments.datasets.forms import ReadForm
from experiments.datasets.services import create_dataset
from experiments.models import Blob, Dataset, Run
from inference.formats import ReadOptions
from tests.experiments.datasets.files import DAMAGED, FRUIT, NAMES, file


def test_the_form_shows_every_option():
    shown = {field.name for _, fields in ReadForm().sections() for field in fields}
    assert shown | {"lists"} == set(ReadOptions.model_fields)


def test_a_preview_shows_columns_and_rankings_as_text_and_stores_nothing(signed_in):
    page = signed_in.post("/datasets/upload/preview", {"file": file(FRUIT)}).text
    assert "rank1, rank2" in page
    assert "Lime, then &lt;b&gt;Mint" in page
    assert not Blob.objects.exists()


def test_a_big_file_is_previewed_by_its_ends(signed_in, all_big):
    text = "# NUMBER ALTERNATIVES: 2\n# NUMBER VOTERS: 900\n" + "1: 2,1\n" * 900
    page = signed_in.post("/datasets/upload/preview", {"file": file(text)}).text
    assert "first and last lines" in page
    assert "2, then 1" in page


def test_saving_waits_for_a_sound_file_and_for_what_a_missing_item_means(signed_in):
    assert "Line 4" in signed_in.post("/datasets/upload", {"file": file(DAMAGED)}).text
    assert signed_in.post("/datasets/upload", {"file": file(FRUIT)}).status_code == 200
    assert not Blob.objects.exists()
    fields = {"file": file(FRUIT), "items": file(NAMES), "lists": "top"}
    page = signed_in.post("/datasets/upload", fields, follow=True).text
    assert page.count("<plotly-chart") == 4
    assert "purple" in page
    assert "<b>Mint" not in page


def test_an_answer_replaces_a_dataset_that_could_not_be_used(signed_in, user):
    old = create_dataset(user, FRUIT.encode(), "fruit.csv", ReadOptions())
    assert "Answer this" in signed_in.get(old.get_absolute_url()).text
    signed_in.post(f"/datasets/{old.pk}/again", {"lists": "top"})
    usable = Dataset.objects.get()
    signed_in.post(f"/datasets/{usable.pk}/again", {"lists": "subset"})
    assert [dataset.lists for dataset in Dataset.objects.all()] == ["subset", "top"]


def test_an_analysis_is_one_click_away(signed_in, user, toy, monkeypatch):
    monkeypatch.setattr(type(toy), "takes_dataset", True)
    dataset = create_dataset(user, FRUIT.encode(), "fruit.csv", ReadOptions(lists="top"))
    page = signed_in.get(dataset.get_absolute_url())
    assert toy in page.context["kinds"]
    signed_in.post(f"/runs/new/toy/on/{dataset.pk}")
    monkeypatch.setattr(toy, "forecast", lambda params, job: "It would take hours.")
    warned = signed_in.post(f"/runs/new/toy/on/{dataset.pk}")
    assert warned.url == reverse("launch", args=["toy"], query={"dataset": dataset.pk})
    assert Run.objects.get().dataset == dataset


def test_a_shared_dataset_shows_others_nothing_of_its_file(client, user, other):
    dataset = create_dataset(user, FRUIT.encode(), "fruit.csv", ReadOptions(lists="top"))
    dataset.share(True)
    client.force_login(other)
    page = client.get(dataset.get_absolute_url()).text
    assert "Lime" in page
    assert "How it was read" not in page
    for route in ("again", "again/preview", "edit", "share", "export/original"):
        assert client.post(f"/datasets/{dataset.pk}/{route}").status_code == 404
