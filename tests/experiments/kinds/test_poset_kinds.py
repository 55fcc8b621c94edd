import math
from itertools import pairwise

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from experiments.kinds import find_kind
from experiments.kinds.base import Job
from experiments.models import Run
from inference import posets
from tests.inference.posets import oracle
from tests.inference.posets.cases import close

HARD = list(posets.random_queries(2))[3]


@pytest.fixture
def finished(api, work):
    def finish(kind, **params):
        launched = api.send("/runs", {"kind": kind, "params": params})
        assert launched.status_code < 300, launched.content
        work()
        run = api.fetch(f"/runs/{launched.json()['id']}")
        assert run["status"] == "succeeded", run
        return run

    return finish


def page_of(client, run):
    return client.get(Run.objects.get(pk=run["id"]).get_absolute_url()).text


def test_a_query_is_answered_and_explained(finished, signed_in):
    run = finished("poset-probability", id="q", m=4, phi=1, edges=[[2, 0]], stderr=0)
    assert run["result"].items() >= {"id": "q", "exact": True, "stderr": 0}.items()
    assert run["result"]["log_probability"] == close(math.log(0.5))
    assert run["result"]["linear_extensions"] == "12"
    page = page_of(signed_in, run)
    assert "The answer is exact" in page
    assert "<hasse-diagram" in page


def test_an_impossible_poset_has_a_null_log(finished, signed_in):
    run = finished("poset-probability", m=2, insertion=[[1], [0, 1]], edges=[[1, 0]])
    assert run["result"]["log_probability"] is None
    assert "&infin;" in page_of(signed_in, run)


def test_an_estimate_is_marked_wherever_it_appears(finished, signed_in):
    run = finished("poset-probability", **HARD, method="estimate", time_limit=3)
    low, high = run["result"]["log_interval"]
    assert low < run["result"]["log_probability"] < high
    assert "estimate; 95% interval" in Run.objects.get().headline
    assert "The answer is an estimate" in page_of(signed_in, run)


def test_a_further_poset_given_evidence(finished, signed_in):
    run = finished(
        "poset-conditional", given="c > a", edges="b > a", reference=list("abc"), phi=0.5
    )
    both, known = (oracle.log_probability(3, e, phi=0.5) for e in ([(2, 0), (1, 0)], [(2, 0)]))
    assert run["result"]["log_probability"] == close(both - known)
    assert page_of(signed_in, run).count("<hasse-diagram") == 2


@pytest.mark.parametrize("samples", [0, 3])
def test_marginals_keep_labels_as_text(finished, signed_in, samples):
    reference = ["<i>a</i>", "b", "c"]
    params = {"edges": [["c", reference[0]]], "reference": reference, "samples": samples}
    run = finished("poset-marginals", **params, phi=0.5)
    pairwise, _ = oracle.marginals(3, [(2, 0)], phi=0.5)
    assert run["result"]["pairwise"] == [pytest.approx(row) for row in pairwise.tolist()]
    assert len(run["result"]["samples"]) == samples
    assert "<i>a" not in page_of(signed_in, run)


@pytest.mark.parametrize(
    ("kind", "params", "message"),
    [
        ("probability", {"m": 3, "edges": [[0, 1], [1, 0]]}, "cycle: 0 > 1 > 0"),
        ("probability", {"m": 3, "edges": [[0, 3]]}, "not in the reference"),
        ("probability", {"edges": [[1, 0]]}, "need m"),
        ("probability", {"m": 3, "reference": ["a"], "edges": []}, "m is 3"),
        ("probability", {"edges": [["a", "b"]], "refrence": ["b", "a"]}, "refrence"),
        ("probability", {"m": 100_001, "edges": []}, "100,000"),
        ("conditional", {"m": 3, "edges": [], "given": [[2, 2]]}, "cycle"),
        ("marginals", {"m": 501, "edges": []}, "up to 500"),
    ],
)
def test_bad_queries_are_refused_at_launch(api, kind, params, message):
    response = api.send("/runs", {"kind": f"poset-{kind}", "params": params | {"phi": 0.5}})
    assert response.status_code == 400
    assert message in response.text
    assert not Run.objects.exists()


@pytest.mark.parametrize(
    ("method", "expected"), [("auto", "an exact answer"), ("estimate", "an estimate")]
)
def test_the_forecast_says_what_to_expect(method, expected):
    kind = find_kind("poset-probability")
    params = kind.Params(m=4, phi=0.5, edges=[(0, 2), (0, 3), (1, 3)], method=method)
    assert f"a polytree, with cover width 2. Expect {expected}" in kind.forecast(params, Job())


@pytest.mark.parametrize("name", ["probability", "conditional", "marginals"])
def test_the_settings_of_a_run_are_keywords_of_the_library(name):
    kind = find_kind(f"poset-{name}")
    settings = {"id": "q", "m": 3, "phi": 0.5, "edges": [[2, 0]], "seed": 1}
    settings |= {"given": [[1, 0]]} if name == "conditional" else {}
    assert getattr(posets, kind.function)(**kind.keywords(settings)).exact


def test_a_typed_poset_reaches_the_workers_kernel_from_a_browser(page):
    items = [f"item {number}" for number in range(60)]
    relations = list(pairwise(items[::-13])) + list(pairwise(items[3::17]))
    page.goto(reverse("launch", args=["poset-probability"]))
    page.get_by_label("Poset, typed").fill("\n".join(map(" > ".join, relations)))
    page.get_by_label("Reference ranking, typed").fill("\n".join(items))
    page.get_by_label("Spread (phi)").fill("0.9")
    expect(page.get_by_text("Expect an exact answer")).to_be_visible()
    page.get_by_label("Spread (phi)").press("Enter")
    answer = posets.poset_probability(relations, items, phi=0.9, method="rimdp")
    expect(page.locator(".facts")).to_contain_text(answer.text)
    expect(page.locator("hasse-diagram svg")).to_be_visible()
