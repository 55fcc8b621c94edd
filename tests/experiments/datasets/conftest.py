import pytest

from experiments.datasets import previews, services


@pytest.fixture
def all_big(monkeypatch):
    """Every file counts as big: previews see its ends, and a worker reads it."""
    monkeypatch.setattr(services, "READ_AT_ONCE_BYTES", 0)
    monkeypatch.setattr(previews, "END_BYTES", 64)
