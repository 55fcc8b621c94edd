"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from contextlib import chdir
from pathlib import Path

import pytest
from click.testing import CliRunner

from rankweb.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("document", PAGES, ids=lambda path: path.name)


def blocks(document, language):
    return re.findall(rf"^```{language}\n(.*?)^```", document.read_text(), re.MULTILINE | re.DOTALL)


@every_page
def test_its_examples_run(document, example_file, tmp_path):
    """All of its Python, and each command that needs no store and no file but the example."""
    shutil.copy(example_file, tmp_path)
    lines = [line for block in blocks(document, "sh") for line in block.splitlines()]
    names = {}
    with chdir(tmp_path):
        for code in blocks(document, "python"):
            exec(code, names)
        for line in lines:
            if "| rankweb" in line or re.match(
                "rankweb (ask|predict|simulate|study|.*drinks)", line
            ):
                words = shlex.split(line, comments=True)
                at = words.index("rankweb")
                done = CliRunner().invoke(main, words[at + 1 :], input=words[1] if at else None)
                assert done.exit_code == 0, (line, done.output)


@every_page
def test_its_links_lead_somewhere(document):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", document.read_text())
    assert [target for target in targets if not (document.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
