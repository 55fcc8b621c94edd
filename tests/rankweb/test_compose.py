"""docker-compose.yml, without Docker: its shape, and its own commands and health checks."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests import trials
from tests.installation import Installation, wait_for

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


def test_only_the_web_port_is_published_and_no_secret_has_a_default():
    published = {name: service["ports"] for name, service in SERVICES.items() if "ports" in service}
    assert published == {"web": ["127.0.0.1:8000:8000"]}
    assert SERVICES["postgres"]["environment"]["POSTGRES_PASSWORD"].startswith(
        "${POSTGRES_PASSWORD:?"
    )
    assert all("healthcheck" in SERVICES[name] for name in SERVICES.keys() - {"migrate"})
    assert "\nUSER rankweb\n" in (ROOT / "Dockerfile").read_text()


def test_its_commands_do_the_job_and_pass_its_health_checks(tmp_path):
    if not os.environ.get("RANKWEB_TEST_DATABASE_URL"):
        pytest.skip("needs Postgres and Redis; see docs/development.md")
    with Installation(tmp_path) as site:
        assert set(SERVICES["web"]["environment"]) == {
            "DATABASE_URL",
            "CELERY_BROKER_URL",
            "RANKWEB_URL",
        }
        site.env["RANKWEB_URL"] = site.url
        site.command(*SERVICES["migrate"]["command"])
        serve, *options = SERVICES["web"]["command"]
        assert serve == "serve"
        site.serve(*(option.replace("0.0.0.0", "127.0.0.1") for option in options))
        probe = SERVICES["web"]["healthcheck"]["test"][-1].replace("8000", str(site.port))
        assert subprocess.run([sys.executable, "-c", probe]).returncode == 0

        site.env["RANKWEB_HOME"] = str(tmp_path / "another-machine")
        site.start(*SERVICES["worker"]["command"])
        trials.right(site, trials.launch(site, trials.QUICK))
        probe = SERVICES["worker"]["healthcheck"]["test"][-1].replace("$$", "$")
        wait_for(lambda: subprocess.run(probe, shell=True, env=site.env).returncode == 0)
