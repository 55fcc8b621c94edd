import subprocess
from pathlib import Path

import pytest

from tests import trials
from tests.installation import RANKWEB, Installation


def everything(site):
    runs = [site.run(run["id"]) for run in site.api.get("/runs").json()["items"]]
    lists = [site.api.get(route).json() for route in ("/datasets", "/posets", "/references")]
    return runs, lists


def test_a_backup_of_a_live_sqlite_store_restores_whole(tmp_path):
    """The second store is on Postgres when the tests are."""
    backup = str(tmp_path / "backup")
    with Installation(tmp_path / "a", "", "") as first, Installation(tmp_path / "b") as second:
        trials.serve(first)
        dataset = first.post(
            "/datasets", files={"file": ("é.csv", b"Rank 1,Rank 2\na,b\nb,a\na,b")}
        )
        first.ended(first.launch("plackett-luce", dataset=dataset["id"]))
        first.command("backup", backup)
        assert Path(backup).stat().st_mode & 0o077 == 0

        second.command("restore", backup)
        second.api.headers["Authorization"] = first.api.headers["Authorization"]
        second.serve()
        assert everything(second) == everything(first)
        again = second.ended(second.launch("plackett-luce", dataset=dataset["id"]))
        assert again["result"]["weights"] == pytest.approx({"a": 2 / 3, "b": 1 / 3})

        second.command("backup", f"{backup}-2")
        with pytest.raises(AssertionError, match="This store is in use"):
            second.command("restore", f"{backup}-2")


def test_a_file_that_is_no_backup_is_refused(tmp_path):
    (tmp_path / "notes").write_text("Tea, then coffee." * 100)
    with Installation(tmp_path) as site:
        done = subprocess.run(
            [*RANKWEB, "restore", "notes"],
            env=site.env,
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
    assert done.stderr.startswith("Error: notes is not a backup")
