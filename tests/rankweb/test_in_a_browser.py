"""Whole flows in a real browser, through a real worker."""

import math
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests import trials

SCRIPT = "<img src=x onerror=alert(1)>"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def expect_result(page):
    expect(page.locator(".page-head .status")).to_have_text("Succeeded")


def result_of(page, server):
    return server.run(re.search(r"/runs/(\d+)/", page.url)[1])["result"]


def test_the_first_click_gives_a_result(page):
    page.goto("/")
    follow(page, "Ask about a poset")
    expect(page.locator("#launch")).to_contain_text("with cover width")
    press(page, "Launch")
    expect_result(page)
    expect(page.locator("hasse-diagram").get_by_text("Hot chocolate").last).to_be_visible()


def test_a_poset_over_sixty_items_goes_from_the_admin_to_its_probability(page, server):
    page.goto("/admin/experiments/poset/add/")
    page.get_by_label("Name").fill("Sixty")
    page.get_by_label("Relations").fill("a > b > a")
    expect(page.get_by_text("cycle: a > b > a")).to_be_visible()
    page.get_by_label("Relations").fill("\n".join(f"a{n} > b{n} > c{n}" for n in range(20)))
    expect(page.locator("hasse-diagram rect")).to_have_count(60)
    press(page, "Save and continue editing")
    follow(page, "Get its probability")
    page.locator("#id_phi").fill("1")
    press(page, "Launch")
    expect_result(page)
    assert result_of(page, server)["log_probability"] == pytest.approx(-20 * math.log(6), rel=1e-9)


def test_the_editor_draws_as_one_types_and_keeps_markup_as_text(page):
    page.goto("/library/references/new")
    page.get_by_label("Name").fill("Mine")
    page.get_by_label("Items").fill(f"{SCRIPT}\nconstructor\nmilk")
    press(page, "Save")
    page.goto("/library/posets/new")
    page.get_by_label("Relations").fill(f'milk > "{SCRIPT}"\nconstructor > "{SCRIPT}"')
    page.get_by_label("Measured against").select_option(label="Mine")
    expect(page.locator(".facts")).to_contain_text("Series-parallel")
    expect(page.locator("hasse-diagram text", has_text=SCRIPT)).to_be_visible()


def test_a_sweep_fills_its_chart_whose_points_open_their_runs(page):
    page.goto("/experiments/new/sweep?kind=poset-probability")
    page.get_by_label("Over the values").first.fill("0.2, 0.5, 1")
    page.locator("#id_edges").fill("a > b")
    press(page, "Start")
    expect(page.get_by_text("3 succeeded")).to_be_visible()
    points = page.locator("plotly-chart").first.locator(".scatterlayer .point")
    expect(points).to_have_count(3)
    for name, opening in (("SVG", b"<svg"), ("PNG", b"\x89PNG")):
        with page.expect_download() as download:
            page.get_by_role("button", name=name).first.click()
        assert Path(download.value.path()).read_bytes().startswith(opening)
    points.nth(1).click(force=True)
    expect(page.locator("h1")).to_contain_text("phi = 0.5")


def test_a_study_is_cancelled_and_resumed(page):
    page.goto("/experiments/")
    follow(page, "Cover width How")
    page.get_by_label("Posets for each size").fill("2000")
    press(page, "Start")
    expect(page.locator("plotly-chart .point").first).to_be_visible()
    for action, outcome in [("Cancel", "cancelled"), ("Resume", "queued"), ("Cancel", "cancelled")]:
        press(page, action)
        expect(page.locator(f".status.{outcome}")).to_be_visible()
    follow(page, "Delete")
    expect(page.get_by_text("Every run in it (6,000)")).to_be_visible()
    press(page, "Delete")


def test_runs_are_cloned_tagged_found_and_compared(page, server):
    first = server.launch("poset-probability", m=5, edges=[[4, 0]], phi=0.5)
    page.goto(f"/runs/{first}/")
    for phi in ("0.7", "0.9"):
        follow(page, "Clone with changes")
        page.locator("#id_phi").fill(phi)
        press(page, "Launch")
        expect_result(page)
        page.get_by_label("Tags").fill("cloned")
        press(page, "Save")
    follow(page, "Runs")
    page.get_by_label("Search").fill("cloned")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Choose run")).to_have_count(2)
    follow(page, "Time")
    expect(page).to_have_url(re.compile("q=cloned&.*sort=seconds"))
    for box in page.get_by_label("Choose run").all():
        box.check()
    press(page, "Compare the ticked runs")
    expect(page.locator("tr.fw-semibold", has_text="0.9").last).to_contain_text("0.7")


@pytest.mark.parametrize("address", ["/", "/runs/"])
def test_lists_follow_a_run_and_outlast_a_failed_poll(page, server, address):
    pk, _ = trials.running(server, 15)
    page.goto(address)
    row = page.locator("tr", has=page.locator(f"a[href='/runs/{pk}/']"))
    # Answered here, since the browser would log a real 503 as an error.
    page.evaluate(
        """() => new Promise((resolve) => {
          document.addEventListener("htmx:before:request", ({ detail: { ctx } }) => {
            ctx.fetch = async () => new Response("<p>The store is away</p>", { status: 503 });
            setTimeout(resolve, 200);
          }, { once: true });
        })"""
    )
    expect(row.locator(".status")).to_have_text("Running", timeout=5000)
    server.post(f"/runs/{pk}/cancel")
    expect(row.locator(".status")).to_have_text("Cancelled")


def test_a_run_that_ends_does_not_cancel_a_click(page, server):
    run = server.ended(server.launch("poset-probability", m=5, edges=[[4, 0]], phi=0.5))
    page.goto(f"/runs/{run['id']}/")
    poller = f'<div hx-get="/runs/{run["id"]}/status" hx-trigger="every 100ms"></div>'

    def slowly(route):
        page.wait_for_timeout(700)
        route.continue_()

    page.route("**/datasets/", slowly)
    page.evaluate(
        """(poller) => {
          document.body.insertAdjacentHTML("beforeend", poller);
          htmx.process(document.body);
          document.querySelector("a[href='/datasets/']").click();
        }""",
        poller,
    )
    page.wait_for_url("**/datasets/", timeout=10_000)


def test_the_first_analysis_of_the_manual(page, server):
    page.goto("/datasets/1/")
    page.locator(".panel", has_text="Find groups").get_by_role("button", name="Run").first.click()
    expect_result(page)
    with page.expect_response("**/describe"):
        page.get_by_placeholder("Describe it").first.fill("Coffee people")
    page.reload()
    expect(page.get_by_placeholder("Describe it").first).to_have_value("Coffee people")
    follow(page, "Ask how likely")
    for above, below in (("Tea", "Coffee"), ("Tea", "Milk")):
        press(page, above)
        press(page, below)
        page.keyboard.press("Enter")
    press(page, "Launch")
    expect_result(page)
    assert result_of(page, server)["question"] == "Tea > Coffee, Tea > Milk"
    assert len(result_of(page, server)["clusters"]) == 3


def test_a_folded_table_is_fetched_when_it_opens(page, server):
    run = server.ended(server.launch("mallows", dataset=1, clusters=2))
    page.goto(f"/runs/{run['id']}/")
    folded = page.locator("details[hx-get]").first
    folded.locator("summary").click()
    expect(folded.locator("tbody tr").first).to_be_visible()


def test_a_password_and_a_token_are_made(page):
    page.goto("/account/")
    page.get_by_label("What the token is for").fill("A script")
    press(page, "Create a token")
    expect(page.locator("#token")).to_contain_text("rw_")
    for box in ("#id_new_password1", "#id_new_password2"):
        page.locator(box).fill("a long and unusual phrase")
    press(page, "Save the password")
    expect(page.get_by_text("Your password is set.")).to_be_visible()


def test_the_api_s_documentation_is_served_locally(page):
    page.goto("/api/docs")
    expect(page.get_by_text("/api/experiments/studies")).to_be_visible()


def test_pages_fit_a_phone(page, server):
    run = server.ended(server.launch("poset-probability", m=5, edges=[[4, 0]], phi=0.5))
    page.set_viewport_size({"width": 375, "height": 700})
    pages = (
        "/ /runs/ /runs/new/ /runs/new/mixture /datasets/ /library/ /library/posets/1/ /account/"
    )
    for address in [*pages.split(), "/experiments/", f"/runs/{run['id']}/"]:
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), address
