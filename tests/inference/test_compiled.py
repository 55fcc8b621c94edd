import time

import numba

from inference import compiled
from inference.clock import clock


def test_the_clock_leaves_compilation_out():
    started, wall_started = clock(), time.perf_counter()
    with numba.core.compiler_lock.global_compiler_lock:
        during = clock()
        time.sleep(0.01)
        assert clock() == during
    assert clock() - started <= time.perf_counter() - wall_started - 0.009


def test_a_change_to_an_imported_module_changes_the_cache_key(tmp_path, monkeypatch):
    monkeypatch.setattr(compiled, "_PACKAGE", tmp_path)
    caller, callee = tmp_path / "caller.py", tmp_path / "callee.py"
    caller.write_text("from inference.callee import SCALE\n")
    keys = set()
    for scale in (1, 2):
        callee.write_text(f"SCALE = {scale}\n")
        compiled._fingerprint.cache_clear()
        keys.add(compiled._fingerprint(caller))
    assert len(keys) == 2
