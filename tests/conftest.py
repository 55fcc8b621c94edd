import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings
from playwright.sync_api import expect, sync_playwright

from tests.installation import Installation

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def unavailable(reason):
    """Skip a test whose needs are not met here. In CI they must be."""
    if os.environ.get("RANKWEB_TEST_ALL"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data that lies beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        unavailable("needs the reference data in ../shared")
    return folder


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """`rankweb serve` with a real worker. Tests share it, so none may count on an empty store."""
    with Installation(tmp_path_factory.mktemp("server")) as installation:
        installation.serve()
        yield installation
        assert "Traceback" not in installation.log, installation.log


@pytest.fixture(scope="module")
def browser():
    """A real browser. While it is open, Django refuses queries from the test itself."""
    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if not chromium:
        unavailable("needs chromium on the PATH")
    with sync_playwright() as playwright:
        expect.set_options(timeout=180_000)  # a first run compiles its kernels
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def cookies():
    """The sign-in that each test's browser hands to the next."""
    return []


@pytest.fixture
def page(browser, server, cookies):
    """A signed-in tab that fails its test on a console error, or on a request to another host."""
    context = browser.new_context(base_url=server.url)
    context.add_cookies(cookies)
    tab = context.new_page()
    if not cookies:
        tab.goto(server.command("login"))
    faults = []
    own = (server.url, "data:", "blob:")
    tab.on("pageerror", faults.append)
    tab.on("console", lambda line: line.type == "error" and faults.append(line.text))
    tab.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    yield tab
    cookies[:] = context.cookies()
    context.close()  # closing only the tab waits for ever if its page is just then reloading
    assert not faults


@pytest.fixture(scope="session")
def example_file(tmp_path_factory):
    """The example dataset, as the file that the manual reads."""
    from experiments.drinks import EXAMPLE_FILE, example_content

    path = tmp_path_factory.mktemp("example") / EXAMPLE_FILE
    path.write_bytes(example_content())
    return path
