import pytest

from tools.dev import bench, targets
from tools.dev.benchmarks import EFFORT
from tools.dev.fetch import pins, store
from tools.dev.process import DevError


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    """Keeps the tests out of the real .deps, locks and results, and out of CI mode."""
    monkeypatch.delenv("CI", raising=False)
    monkeypatch.setattr(store, "DEPS", tmp_path / "deps")
    monkeypatch.setattr(pins, "LOCKS", tmp_path)
    monkeypatch.setattr(bench, "RESULTS", tmp_path / "results")
    monkeypatch.setattr(bench, "DOCS", tmp_path / "docs")
    monkeypatch.setattr(EFFORT, "quick", False)


@pytest.fixture
def without_webgpu(monkeypatch, tmp_path):
    """A machine on which every target but webgpu can be set up."""

    def prepare(name):
        if name == "webgpu":
            raise DevError("no Vulkan driver")
        return targets.Target(name, name, f"a stand-in for {name}", tmp_path)

    monkeypatch.setattr(targets, "prepare", prepare)
