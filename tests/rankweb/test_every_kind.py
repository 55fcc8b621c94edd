"""What holds for every kind of run, through a real worker and a real browser."""

import json
import shlex
import shutil
from contextlib import chdir

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from experiments.kinds import all_kinds, listed_kinds
from rankweb.cli import main
from tests.samples import run_samples


@pytest.fixture(scope="module")
def runs(server):
    return run_samples(server)


@pytest.fixture
def beside_the_dataset(example_file, tmp_path):
    shutil.copy(example_file, tmp_path)
    with chdir(tmp_path):
        yield


def timeless(result):
    if isinstance(result, dict):
        return {key: timeless(part) for key, part in result.items() if not key.endswith("seconds")}
    return [timeless(part) for part in result] if isinstance(result, list) else result


@pytest.mark.parametrize("kind", all_kinds())
def test_its_page_draws_on_a_phone_and_its_snippets_repeat_it(kind, runs, page, beside_the_dataset):
    run = runs[kind]
    page.set_viewport_size({"width": 375, "height": 20_000})
    page.goto(f"/runs/{run['id']}/")
    charts = page.locator("plotly-chart:visible")
    expect(charts.locator(".js-plotly-plot")).to_have_count(charts.count())
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    for link in page.locator("a[href*='/files/']").all():
        assert page.request.get(link.get_attribute("href")).ok

    for command in page.locator("#command").text_content().split(" && "):
        _, *arguments = shlex.split(command)
        arguments.insert(arguments.index("--") if "--" in arguments else len(arguments), "--json")
        again = json.loads(CliRunner().invoke(main, arguments).stdout)
    assert timeless(again) == timeless(run["result"])

    if all_kinds()[kind].function:
        exec(page.locator("#python").text_content(), names := {})
        assert names["result"] is not None


@pytest.mark.parametrize("kind", [kind.name for kind in listed_kinds()])
def test_an_unchanged_clone_has_the_same_result(kind, runs, page, server):
    page.goto(f"/runs/new/{kind}?from={runs[kind]['id']}")
    page.get_by_role("button", name="Launch").click()
    page.wait_for_url("**/runs/*/")
    clone = server.ended(page.url.split("/")[-2])
    assert timeless(clone["result"]) == timeless(runs[kind]["result"])
