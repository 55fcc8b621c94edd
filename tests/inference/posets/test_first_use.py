import json
import os
import subprocess
import sys

from inference.posets import poset_probability

QUERIES = [
    {"poset": [(1, 0), (0, 4), (1, 5), (5, 7), (2, 4), (3, 6)], "reference": 8, "phi": 0.5},
    {"poset": [(0, 1), (2, 1), (2, 3), (4, 3)], "reference": 5, "phi": 0.7},
    {"poset": [(4, 0), (1, 3)], "reference": 5, "phi": [1, 0.2, 0.9, 0.5, 0.3]},
]
ASK = "import inference; print([inference.poset_probability(**q).log_probability for q in {}])"


def test_small_queries_compile_nothing_at_first_and_get_the_same_digits(tmp_path, monkeypatch):
    patient = "from inference import kernel_tools; kernel_tools._SECONDS_INTERPRETED = 60; "
    command = [sys.executable, "-c", patient + ASK.format(QUERIES)]
    first = subprocess.check_output(command, env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)})
    assert not list(tmp_path.rglob("*.nbc"))
    monkeypatch.setattr("inference.kernel_tools._SECONDS_INTERPRETED", -1)
    assert json.loads(first) == [poset_probability(**query).log_probability for query in QUERIES]
