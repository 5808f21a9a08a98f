"""Runs the tests of java/examples, with the real models and what Python makes of them."""

from collections.abc import Mapping
from pathlib import Path

from tools.dev import freshness, process, real_models, surefire
from tools.dev.fetch import store
from tools.dev.paths import DEPS, ROOT
from tools.dev.process import Environment
from tools.dev.suites import Counts, Request

# The JUnit tag of the tests that run on each target. The simulator cannot run a real model.
TAGS = {"cpu": "cpu", "webgpu": "device", "cuda": "device", "cuda-sim": "cuda-sim"}


def configure(env: Environment) -> None:
    """Has DJL unpack its tokenizer library among our own downloads."""
    env.setdefault("DJL_CACHE_DIR", str(DEPS / "cache/djl"))


def reference(name: str, *arguments: Path) -> Path:
    """The output of a program in tests/reference, kept until it or an argument changes."""
    python = real_models.exporters()

    def fill(folder: Path) -> None:
        answers = process.output([python, "-m", f"tests.reference.{name}", *arguments])
        (folder / "answers.json").write_text(answers, encoding="utf-8")

    # A model's path changes with its contents, and the checkout's own path must not matter.
    sources = freshness.files_under(ROOT / "tests/reference")
    inputs = [
        path.read_text(encoding="utf-8") if not path.is_relative_to(DEPS) else str(path)
        for path in (python, *sources, *arguments)
    ]
    return store.install(f"reference-{name}", inputs, fill) / "answers.json"


def test(request: Request, classes: str, files: Mapping[str, Path]) -> Counts:
    """Runs some test classes, unless the request names others. Each file gets a variable."""
    env = request.target.environment()
    configure(env)
    env |= {f"ORTBIND_TEST_{name}": str(path) for name, path in files.items()}
    named = any(not word.startswith("-") for word in request.arguments)
    arguments = [*request.arguments, *([] if named else [classes])]
    return surefire.run("examples", [f"-Dgroups={TAGS[request.target_name]}", *arguments], env)
