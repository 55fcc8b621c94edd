"""Save a store and a fit in today's format, for later releases: python -m tests.stores.make"""

import json
import lzma
import shutil
import tempfile
from pathlib import Path

import inference
import rankweb
from experiments.drinks import EXAMPLE_FILE, example_content
from experiments.kinds.common.poset_query import EXAMPLE_QUERY
from experiments.schemas import RESULT_FORMAT
from tests.installation import Installation, wait_for
from tests.samples import run_samples


def save_fit():
    rankings = inference.read_file(example_content(), EXAMPLE_FILE).rankings
    with tempfile.TemporaryDirectory() as folder:
        rankweb.analyse("groups", rankings, clusters=3).save(folder)
        Path(folder, "charts.html").unlink()  # it is large, and nothing reads it again
        shutil.make_archive(Path(__file__).with_name(f"fit-{RESULT_FORMAT}"), "zip", folder)


def save_store():
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder), "", "") as site:
        site.serve()
        runs = run_samples(site)
        groups = f"/runs/{runs['groups']['id']}"
        key = site.api.get(f"{groups}/figures").json()["tables"]["clusters"]["rows"][0][-1]
        notes = {"tags": "kept", "notes": "A note", "descriptions": {key: "Coffee drinkers"}}
        site.api.patch(groups, json=notes).raise_for_status()
        sweep = {"kind": "poset-probability", "params": EXAMPLE_QUERY, "grid": {"phi": [0.5, 1]}}
        site.post("/experiments", json={"study": "sweep", "params": sweep})
        site.post("/experiments", json={"study": "cover-width", "params": {"count": 1, "m": 30}})
        wait_for(lambda: all(run["finished"] for run in site.api.get("/runs").json()["items"]))
        # Nothing that names this machine, or opens the store, belongs in the repository.
        site.python(
            "from experiments.models import ApiToken, Run\n"
            "ApiToken.objects.all().delete()\n"
            "for run in Run.objects.all():\n"
            "    run.provenance |= {'machine': 'test', 'system': 'Linux'}\n"
            "    run.worker = ''\n"
            "    run.save()"
        )
        site.command("backup", "backup")
        stem = Path(__file__).with_name(f"format-{RESULT_FORMAT}")
        stem.with_suffix(".xz").write_bytes(lzma.compress(Path(folder, "backup").read_bytes()))
        headlines = {run["id"]: run["headline"] for run in runs.values()}
        stem.with_suffix(".json").write_text(json.dumps(headlines, indent=1) + "\n")


if __name__ == "__main__":
    save_fit()
    save_store()
