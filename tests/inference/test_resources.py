import os

import pytest

from inference import resources


@pytest.fixture
def container(tmp_path, monkeypatch):
    monkeypatch.setattr(resources, "_CONTAINER", tmp_path)
    resources._container_limit.cache_clear()
    yield tmp_path
    resources._container_limit.cache_clear()


def test_a_container_s_limits_bound_the_defaults(container):
    (container / "memory.max").write_text("4000000\n")
    (container / "cpu.max").write_text("50000 100000\n")
    assert (resources.spare_memory(), resources.usable_cores()) == (3_000_000, 1)


def test_a_container_without_limits_has_the_machine_s(container):
    (container / "memory.max").write_text("max\n")
    (container / "cpu.max").write_text("max 100000\n")
    assert resources.spare_memory() > 3_000_000
    assert resources.usable_cores() == len(os.sched_getaffinity(0))
