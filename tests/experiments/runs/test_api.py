import pytest

from experiments.models import Run

pytestmark = pytest.mark.usefixtures("toy")


def launch(api, **params):
    return api.send("/runs", {"kind": "toy", "params": params}).json()["id"]


def test_a_run_goes_from_queued_to_its_result(api, work):
    pk = launch(api, number=2)
    assert (api.fetch(f"/runs/{pk}")["status"], api.fetch(f"/runs/{pk}")["result"]) == (
        "queued",
        None,
    )
    work()
    run = api.fetch(f"/runs/{pk}")
    assert (run["status"], run["result"]["double"], run["result"]["each"]) == (
        "succeeded",
        4,
        [0, 1, 2],
    )


def test_cancel(api):
    assert api.send(f"/runs/{launch(api)}/cancel").json()["status"] == "cancelled"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({"kind": "tea", "params": {}}, "no kind of run 'tea'"),
        ({"kind": "toy", "params": {"numbre": 1}}, "numbre: There is no such setting"),
        ({"kind": "toy", "params": {"number": "many"}}, "number: Input should be a valid number"),
        ({"kind": "toy"}, "params: This is required"),
        ("{not json", "Cannot parse"),
        ('{"kind": "toy", "params": {"label": "\\ud800"}}', "Cannot parse"),
        (
            {"kind": "poset-probability", "params": {"edges": "a > b", "phi": 1, "reference": 0.5}},
            "reference: Input should be a valid list",
        ),
    ],
)
def test_bad_input_is_named_and_stores_nothing(api, body, words):
    answer = api.send("/runs", body)
    assert answer.status_code == 400
    assert words in answer.json()["error"]
    assert not Run.objects.exists()


def test_runs_are_found_by_words_tag_and_status_a_page_at_a_time(api):
    first, second, third = [launch(api) for _ in range(3)]
    api.send(f"/runs/{first}", {"tags": "Pilot, tea", "notes": "Looks odd"}, "patch")
    api.send(f"/runs/{second}", {"tags": "teapot"}, "patch")
    api.send(f"/runs/{third}/cancel")

    def found(**query):
        return [run["id"] for run in api.fetch("/runs", **query)["items"]]

    assert found(tag="tea") == found(q="ODD pilot") == [first]
    assert found(status="cancelled") == [third]
    assert found(sort="id", per_page=2) == [first, second]
    assert found(sort="id", per_page=2, page=2) == [third]
    assert [api.fetch("/runs", per_page=2, page=n)["next_page"] for n in (1, 2)] == [2, None]


def test_a_run_s_figures_come_with_its_result(api, work):
    pk = launch(api, number=2)
    assert api.fetch(f"/runs/{pk}/figures") == {"charts": {}, "tables": {}}
    work()
    figures = api.fetch(f"/runs/{pk}/figures")
    assert list(figures["charts"]) == ["bars"]
    assert figures["tables"]["numbers"]["rows"] == [["plain", 4, "first"]]
