"""Install the last commit into empty environments, and do the main job with each:

    python -m benchmarks.installation

The environments are read-only while rankweb runs. Root ignores that, so for root it takes a mount.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests import trials
from tests.installation import Installation

CHECKOUT = Path(__file__).parents[1]


def run(*command):
    subprocess.run(command, check=True, capture_output=True)


@contextmanager
def read_only(folder):
    root = os.geteuid() == 0
    run(*(["mount", "-o", "bind,ro", folder, folder] if root else ["chmod", "-R", "a-w", folder]))
    try:
        assert not os.access(folder, os.W_OK)
        yield
    finally:
        run(*(["umount", "--lazy", folder] if root else ["chmod", "-R", "u+w", folder]))


def main_job(environment, folder):
    """Yield each step as it ends. No kernel has been compiled before."""
    with Installation(folder, "", "") as site:
        site.program = [environment / "bin" / "rankweb"]
        site.env |= {"NUMBA_CACHE_DIR": str(folder / "kernels"), "PYTHONPATH": ""}
        site.serve()
        yield "first start"
        site.api.get(site.command("login"))
        for address in ("/", "/static/plotly/plotly.min.js", "/static/rankweb/site.css", "/admin/"):
            site.api.get(site.url + address).raise_for_status()
        trials.right(site, trials.launch(site, trials.QUICK))
        yield "first poset"
        mixture = site.ended(site.launch("mixture", dataset=1))
        assert mixture["result"]["clusters"]
        site.api.get(f"{site.url}/runs/{mixture['id']}/").raise_for_status()
        yield "first mixture"


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch, url = Path(name), f"git+{CHECKOUT.as_uri()}"
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", scratch, url)
        for label, source in {"wheel": next(scratch.glob("*.whl")), "git": url}.items():
            environment = scratch / label
            run(sys.executable, "-m", "venv", environment)
            run(environment / "bin" / "pip", "install", source)
            with read_only(environment):
                started = time.perf_counter()
                for step in main_job(environment, scratch / f"{label}-use"):
                    print(f"{label}: {step} took {time.perf_counter() - started:.0f} s", flush=True)
                    started = time.perf_counter()


if __name__ == "__main__":
    main()
