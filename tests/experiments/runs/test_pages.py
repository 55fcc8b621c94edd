import csv
import io

import numpy as np
import pytest

from experiments.models import Run, Status
from experiments.runs.services import launch

pytestmark = pytest.mark.usefixtures("toy")

SCRIPT = "<script>alert(1)</script>"


def file_of(client, run, name):
    return client.get(f"/runs/{run.pk}/files/{name}").getvalue()


def test_the_form_launches_a_run_whose_page_follows_it(signed_in, work):
    page = signed_in.post("/runs/new/toy", {"number": "21"}, follow=True)
    run = Run.objects.get()
    assert "Queued" in page.text
    work()
    assert signed_in.get(f"/runs/{run.pk}/status").headers["HX-Refresh"] == "true"
    assert "plain is 42.0" in signed_in.get(run.get_absolute_url()).text


def test_the_form_names_a_bad_setting_and_launches_nothing(signed_in):
    form = signed_in.post("/runs/new/toy", {"threads": "0"}).context["form"]
    assert form.errors["threads"] == ["Input should be greater than or equal to 1."]
    assert form.unfolded
    assert not Run.objects.exists()


def test_a_queued_run_says_when_no_worker_is_alive(signed_in, user):
    assert "No worker is alive" in signed_in.get(launch(user, "toy", {}).get_absolute_url()).text


def test_a_clone_starts_from_the_run_s_settings(signed_in, user):
    run = launch(user, "toy", {"number": 3.5, "seed": 9})
    form = signed_in.get("/runs/new/toy", {"from": run.pk}).context["form"]
    assert (form["number"].value(), form["seed"].value()) == (3.5, 9)


def test_a_repeat_has_the_same_parameters(signed_in, user):
    run = launch(user, "toy", {"number": 3.5, "seed": 9})
    signed_in.post(f"/runs/{run.pk}/repeat")
    assert [each.params for each in Run.objects.all()] == [run.params] * 2


def test_cancel_and_delete(signed_in, user):
    run = launch(user, "toy", {})
    signed_in.post(f"/runs/{run.pk}/cancel")
    assert "cannot be undone" in signed_in.get(f"/runs/{run.pk}/delete").text
    assert Run.objects.get().status == Status.CANCELLED
    signed_in.post(f"/runs/{run.pk}/delete")
    assert not Run.objects.exists()


def test_users_text_stays_text_in_pages_and_charts(signed_in, user, work):
    run = launch(user, "toy", {"label": SCRIPT}, name=SCRIPT)
    work()
    for address in ("/", "/runs/", run.get_absolute_url()):
        assert "<script>alert" not in signed_in.get(address).text
    page = signed_in.get(run.get_absolute_url())
    assert page.context["charts"]["bars"].figure()["data"][0]["x"][0].startswith("&lt;script&gt;")


def test_a_table_downloads_with_its_descriptions_and_no_formula(signed_in, user, work):
    run = launch(user, "toy", {"label": "=1+1", "number": -1})
    work()
    signed_in.post(f"/runs/{run.pk}/describe", {"key": "first", "text": "Tea drinkers"})
    text = file_of(signed_in, run, "numbers.csv").decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(text)))[1] == ["'=1+1", "-2.0", "Tea drinkers"]


def test_arrays_download_for_numpy(signed_in, user, work):
    run = launch(user, "toy", {})
    work()
    assert np.load(io.BytesIO(file_of(signed_in, run, "arrays.npz")))["draws"].shape == (2, 2)
