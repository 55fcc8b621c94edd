"""What each release stored still opens, whole."""

import html
import json
import lzma
import shutil
from pathlib import Path

import pytest

import rankweb
from experiments.schemas import RESULT_FORMAT
from tests.installation import Installation

FOLDER = Path(__file__).parent


@pytest.mark.parametrize("number", range(1, RESULT_FORMAT + 1))
def test_a_saved_store_opens_and_its_fits_can_be_asked(number, tmp_path):
    saved = FOLDER / f"format-{number}.xz"
    (tmp_path / "backup").write_bytes(lzma.decompress(saved.read_bytes()))
    with Installation(tmp_path) as site:
        site.command("restore", "backup")
        site.serve()
        site.api.get(site.command("login"))

        def page(address):
            return html.unescape(site.api.get(site.url + address).raise_for_status().text)

        for pk, headline in json.loads(saved.with_suffix(".json").read_text()).items():
            run = site.run(pk)
            assert (run["headline"], bool(run["result"])) == (headline, True)
            assert run["name"] in page(f"/runs/{pk}/")
            if run["kind"] in ("groups", "mixture", "mallows", "plackett-luce", "nonparametric"):
                asked = site.ended(site.launch("ask", run=run["id"], edges="Coffee > Lemonade"))
                assert asked["result"]["probability"] > 0.5
        [groups] = site.api.get("/runs", params={"tag": "kept"}).json()["items"]
        assert "Coffee drinkers" in page(f"/runs/{groups['id']}/")
        assert "2 succeeded" in page("/experiments/1/")
        assert "RIMDP alone" in page("/experiments/2/")
        assert "Tea > Coffee > Cola" in page("/library/posets/1/")
        assert "Hot chocolate" in page("/datasets/1/")
        assert "# NUMBER VOTERS: 600" in page("/api/datasets/1/export/preflib")


@pytest.mark.parametrize("number", range(1, RESULT_FORMAT + 1))
def test_a_fit_that_was_saved_in_a_folder_can_be_asked(number, tmp_path):
    shutil.unpack_archive(FOLDER / f"fit-{number}.zip", tmp_path)
    asked = rankweb.analyse("ask", tmp_path, poset="Coffee > Lemonade").result
    assert [group["probability"] > 0.5 for group in asked["clusters"]][:2] == [True, False]
    assert sum(asked["data"][key] for key in ("agree", "disagree", "undecided")) == 600
