"""Folders of published text models, and what Python's libraries make of them."""

import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from tools.dev import examples, process, real_models, surefire
from tools.dev.fetch import huggingface, pins, store
from tools.dev.paths import ROOT
from tools.dev.suites import Counts, Request

EXPORT = """
import sys
from optimum.exporters.onnx import main_export
source, folder, task = sys.argv[1:]
main_export(source, folder, task=task, library_name="transformers", do_validation=False)
"""


def embedder(name: str = "all-minilm") -> Path:
    """A model of sentence-transformers as its hub lays it out, with onnx/model.onnx."""
    return _with_onnx(name, "feature-extraction")


def reranker() -> Path:
    """ms-marco-MiniLM-L6-v2, laid out in the same way."""
    return _with_onnx("ms-marco", "text-classification")


def embedder_with_reference(name: str) -> dict[str, Path]:
    """Its folder and the vectors of sentence-transformers, by the names that the tests know."""
    variable = name.upper().replace("-", "_")
    vectors = reference("sentence_vectors", huggingface.model(name))
    return {variable: embedder(name), f"{variable}_REFERENCE": vectors}


def test(request: Request, module: str, files: Mapping[str, Path], *flags: str) -> Counts:
    """Runs the tests of a Maven module. Each file gets a variable."""
    env = request.target.environment()
    examples.configure(env)
    env |= {f"ORTBIND_TEST_{name}": str(path) for name, path in files.items()}
    return surefire.run(module, [*flags, *request.arguments], env)


def reference(program: str, source: Path) -> Path:
    """The output of a program in tests/reference, kept until it or its argument changes."""
    python, libraries = real_models.exporters(), _sentence_transformers()
    script = ROOT / "tests/reference" / f"{program}.py"

    def fill(folder: Path) -> None:
        env = process.environment() | {"PYTHONPATH": str(libraries)}
        answers = process.output([python, "-m", f"tests.reference.{program}", source], env=env)
        (folder / "answers.json").write_text(answers, encoding="utf-8")

    inputs = [str(python), str(libraries), str(source), script.read_text(encoding="utf-8")]
    return store.install(f"reference-{program}", inputs, fill) / "answers.json"


def _with_onnx(name: str, task: str) -> Path:
    source = huggingface.model(name)
    python = real_models.exporters()

    def fill(folder: Path) -> None:
        process.say(f"exporting {name} with Optimum")
        left_out = shutil.ignore_patterns("*.safetensors", ".*")
        shutil.copytree(source, folder, ignore=left_out, dirs_exist_ok=True)
        (folder / "onnx").mkdir()
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            process.run([python, "-c", EXPORT, source, scratch, task], quiet=True)
            shutil.move(Path(scratch, "model.onnx"), folder / "onnx")

    return store.install(f"text-{name}", [str(source), str(python), EXPORT, task], fill)


def _sentence_transformers() -> Path:
    """The folder that adds sentence-transformers to the exporters' Python."""
    python = real_models.exporters()
    packages = pins.pin("pip-over-conda", "sentence-transformers")

    def fill(folder: Path) -> None:
        install = ["install", "--quiet", "--disable-pip-version-check", "--no-deps", "--no-compile"]
        process.run([python, "-m", "pip", *install, "--target", folder, *packages])

    return store.install("sentence-transformers", [str(python), *packages], fill)
