"""Compiles and runs the code in the manual. Arguments name pages (docs/java.md) or languages."""

import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.dev import examples, models, process, real_models, targets
from tools.dev.doc_code import blocks, programs
from tools.dev.doc_code.blocks import Block
from tools.dev.paths import ROOT
from tools.dev.process import Command, DevError, Environment
from tools.dev.suites import Counts, Request, Suite

SECONDS_PER_BLOCK = 300
PASSED_ON = ("PATH", "RAKULIB", "DJL_CACHE_DIR")


def run(request: Request) -> Counts:
    languages = [word for word in request.arguments if word in blocks.LANGUAGES]
    named = [ROOT / word for word in request.arguments if word not in languages]
    found = [
        block
        for page in named or [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]
        for block in blocks.parse(str(page.relative_to(ROOT)), page.read_text(encoding="utf-8"))
    ]
    counts = Counts()
    for language in languages or blocks.LANGUAGES:
        if selected := [block for block in found if block.language == language]:
            counts += _run_language(language, selected)
    return counts


def _run_language(language: str, selected: Sequence[Block]) -> Counts:
    base = process.environment()
    examples.configure(base)
    try:
        commands = programs.BUILDERS[language](selected, base)
    except DevError as error:
        print(error)
        return Counts(failed=1)
    added = {name: value for name, value in base.items() if name in PASSED_ON}
    names = {block.target for block in selected}
    environments = {name: targets.prepare(name).environment() | added for name in names}
    files = [_files(block) for block in selected]

    def check(block: Block, command: Command, links: dict[str, Path]) -> Counts:
        # Raku is compiled by its command, and the others are compiled by now.
        must_start = block.runs or language == "raku"
        problem = must_start and _problem(block, command, links, environments[block.target])
        print(f"FAILED  {block.place}\n{problem}" if problem else f"ok      {block.place}")
        return Counts(failed=1) if problem else Counts(passed=1)

    with ThreadPoolExecutor(process.jobs()) as pool:
        return sum(pool.map(check, selected, commands, files), Counts())


def _files(block: Block) -> dict[str, Path]:
    """What a block finds in its folder: the test models, and the names that its page gives some."""
    built = models.build()
    files = {file.name: file for file in built.iterdir()}
    for name, source in {"model.onnx": "linear", **block.files}.items():
        if source.startswith("@"):
            function, _, inner = source[1:].partition("/")
            files[name] = getattr(real_models, function)() / inner
        else:
            files[name] = built / (source if (built / source).exists() else f"{source}.onnx")
        if not files[name].exists():
            raise DevError(f"{block.place}: there is no test model {source}")
    return files


def _problem(block: Block, command: Command, links: dict[str, Path], env: Environment) -> str:
    with tempfile.TemporaryDirectory() as folder:
        for name, source in links.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).symlink_to(source)
        try:
            result = subprocess.run(
                command,
                cwd=folder,
                env=env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=SECONDS_PER_BLOCK,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return f"still running after {SECONDS_PER_BLOCK} s"
    if result.returncode != 0:
        return f"{result.stdout}{result.stderr}exit status {result.returncode}"
    if block.runs and block.output is not None and result.stdout.strip() != block.output.strip():
        return f"it printed:\n{result.stdout}but the page says:\n{block.output}"
    return ""


SUITE = Suite("the code in README.md and docs/, compiled and run", run)
