import os
import pty
import re
import socket
import subprocess
import sys

import httpx
import pytest

from tests import trials
from tests.installation import RANKWEB, Installation


def test_a_run_goes_through_a_real_worker(server):
    run = trials.right(server, trials.launch(server, trials.QUICK))
    assert run["provenance"]["machine"]


def test_a_running_kernel_can_be_cancelled(server):
    pk, _ = trials.running(server)
    server.post(f"/runs/{pk}/cancel")
    assert server.ended(pk)["status"] == "cancelled"


def test_the_home_folder_is_private_and_the_log_holds_no_link(server):
    for path in [server.folder / "home", *(server.folder / "home").glob("s[et][co]*")]:
        assert path.stat().st_mode & 0o077 == 0, path
    assert "/sign-in/" not in server.log


def test_a_port_in_use_is_named(server):
    with pytest.raises(AssertionError, match=f"Error: Cannot listen on 127.0.0.1:{server.port}"):
        server.command("serve", "--port", str(server.port))


def test_on_a_terminal_it_prints_a_link_that_signs_in(tmp_path):
    screen, terminal = pty.openpty()
    with Installation(tmp_path) as site, httpx.Client(trust_env=False) as visitor:
        command = [*RANKWEB, "serve", "--no-worker", "--port", str(site.port)]
        site.processes.append(subprocess.Popen(command, env=site.env, stdout=terminal))
        os.close(terminal)
        shown = ""
        while not (link := re.search(r"(http\S+/sign-in/\S+)\s", shown)):
            shown += os.read(screen, 1000).decode()
        assert visitor.get(link[1], follow_redirects=True).url.path == "/"
    os.close(screen)


def test_a_launch_is_answered_although_the_broker_never_replies(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        broker = f"redis://127.0.0.1:{silent.getsockname()[1]}/0"
        with Installation(tmp_path, broker=broker) as site:
            site.serve("--cores", "1")
            assert site.run(trials.launch(site, trials.QUICK)[0])["status"] == "queued"


def test_the_deployed_settings_pass_django_s_checks(tmp_path):
    with Installation(tmp_path) as site:
        check = [sys.executable, "-m", "django", "check", "--deploy", "--fail-level", "WARNING"]
        env = site.env | {"RANKWEB_URL": "https://rankweb.example"}
        assert subprocess.run(check, env=env).returncode == 0


def test_pages_allow_only_their_own_scripts(server):
    policy = httpx.get(server.url, follow_redirects=True).headers["Content-Security-Policy"]
    assert "default-src 'self';" in policy
    assert "script-src" not in policy


def test_help_imports_nothing_slow():
    code = (
        "import sys; from rankweb.cli import main; main(['--help'], standalone_mode=False); "
        "sys.exit(bool({'django', 'numba', 'numpy'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_library_imports_no_part_of_the_app():
    code = (
        "import sys, inference; [getattr(inference, name) for name in inference.__all__]; "
        "sys.exit(bool({'django', 'celery', 'experiments'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
