from playwright.sync_api import expect

from tests.experiments.datasets.files import DAMAGED, FRUIT, MATRIX


def drop(page, text):
    content = {"name": "votes.csv", "mimeType": "text/csv", "buffer": text.encode()}
    page.set_input_files("#id_file", content)


def test_the_upload_page_asks_previews_and_saves(page):
    page.goto("/datasets/upload")
    preview, save = page.locator("#preview"), page.locator("#save")
    drop(page, DAMAGED)
    expect(preview).to_contain_text("Line 4")
    expect(save).to_be_disabled()

    drop(page, MATRIX)
    preview.locator("button[value=ranks]").click()
    expect(preview).to_contain_text("X3, then X1, then X2")
    page.get_by_text("Columns and layout").click()
    page.select_option("#id_layout", "orderings")
    expect(preview).to_contain_text("2, then 3, then 1")

    drop(page, FRUIT)
    expect(preview).to_contain_text("Lime, then <b>Mint")
    expect(save).to_be_disabled()
    page.check("[name=lists][value=top]")
    save.click()
    expect(page.locator("h1")).to_have_text("votes.csv")
    expect(page.locator("plotly-chart .main-svg").first).to_be_visible()
    expect(page.locator("plotly-chart").first).to_contain_text("<b>Mint")
