"""Caches of tiny models from the real exporters. Arguments go to pytest."""

import os
from pathlib import Path

from tools.dev import process, pytest_runner, real_models
from tools.dev.fetch import store
from tools.dev.paths import ROOT
from tools.dev.suites import Counts, Request, Suite

SCRIPT = ROOT / "tests/layouts/export.py"
# By the entry of pins.toml that has their exporter.
MODELS = {
    "newest-builder": ("builder-llama", "builder-gemma3", "builder-lfm2", "builder-qwen2.5-vl"),
    "exporters": ("optimum-llama", "optimum-gpt2", "optimum-t5", "optimum-whisper"),
}


def run(request: Request) -> Counts:
    env = request.target.environment()
    env["ORTBIND_TEST_EXPORTS"] = os.pathsep.join(
        f"{name}={_export(name, exporter)}" for exporter, names in MODELS.items() for name in names
    )
    return pytest_runner.run("tests/layouts/test_exporters.py", request.arguments, env)


def _export(name: str, exporter: str) -> Path:
    python = real_models.exporters(exporter)

    def fill(folder: Path) -> None:
        process.run([python, SCRIPT, name, folder], quiet=True)

    return store.install(f"tiny-{name}", [str(python), SCRIPT.read_text()], fill)


SUITE = Suite("caches of real exports against Python", run, ("cpu", "webgpu"), default=False)
