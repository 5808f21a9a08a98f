"""Runs clang-tidy on the sources that have changed, or whose headers have, since they passed."""

import json
import shlex
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from tools.dev import cmake, freshness, onnxruntime, process
from tools.dev.fetch import conda, pip
from tools.dev.lint import includes
from tools.dev.paths import BUILD, DEPS, ROOT
from tools.dev.targets import cuda_sim

PASSED = DEPS / "cache/clang-tidy"
DATABASE = BUILD / "lint/merged/compile_commands.json"
HEADER_FOLDERS = ("include", "src", "cli", "bench", "tests")
SIMULATOR = ROOT / "tests/cuda_sim"
# The commands are written for the user's compiler, whose warnings the build already enforces.
FLAGS = ("--quiet", "--extra-arg=-w")


def check(files: Sequence[Path]) -> bool:
    """Checks the sources among some files. A header is checked with each source that uses it."""
    # There are no headers here to check the sources for Windows against.
    sources = [f for f in files if f.suffix in {".c", ".cpp"} and not f.stem.endswith("_windows")]
    if not sources:
        return True
    program = pip.environment("clang-tidy") / "clang-tidy"
    commands = _commands(sources)
    headers = freshness.files_under(*(ROOT / folder for folder in HEADER_FOLDERS))
    PASSED.mkdir(parents=True, exist_ok=True)

    def check_one(source: Path) -> bool:
        configs = [folder / ".clang-tidy" for folder in source.parents]
        inputs = [*reachable(source, headers), *filter(Path.exists, configs)]
        # Without the checkout's own path, so that checkouts share results.
        texts = [commands.get(source, ""), *(f"{f}\n{f.read_text('utf-8')}" for f in inputs)]
        portable = [text.replace(str(ROOT), "") for text in texts]
        record = PASSED / freshness.fingerprint([str(program), *FLAGS, *portable])
        if record.exists():
            return True
        process.say(f"clang-tidy {source.relative_to(ROOT)}")
        result = process.transcript([program, *FLAGS, "-p", DATABASE.parent, source])
        if result.returncode != 0:
            print(result.stdout)
            return False
        record.touch()
        return True

    with ThreadPoolExecutor(process.jobs()) as pool:
        verdicts = list(pool.map(check_one, sources))
    return all(verdicts)


def reachable(source: Path, headers: Sequence[Path]) -> list[Path]:
    """A source and every header that it may include. Matching by name errs on the safe side."""
    found = [source]
    for file in found:
        names = {Path(name).name for name in includes.named_in(file)}
        found += [header for header in headers if header.name in names and header not in found]
    return found


def _commands(sources: Sequence[Path]) -> dict[Path, str]:
    """Writes one compilation database for the main build and the simulator's."""
    entries = _entries(cmake.configure("debug", cmake.PARTS, BUILD / "lint"))
    if any(source.is_relative_to(SIMULATOR) for source in sources):
        entries += _entries(cuda_sim.build(tests=True))
    entries += map(_plain_entry, sources)
    # One entry a file: clang-tidy would check a source again for each target that has it.
    by_file = {Path(entry["file"]): entry for entry in reversed(entries)}
    DATABASE.parent.mkdir(exist_ok=True)
    DATABASE.write_text(json.dumps(list(by_file.values())))
    return {
        file: " ".join(word for word in shlex.split(entry["command"]) if word != "-Werror")
        for file, entry in by_file.items()
    }


def _plain_entry(source: Path) -> dict[str, Any]:
    """For a source that neither build has: a fuzzer, or a sample project."""
    compiler = ["cc", "-std=c11"] if source.suffix == ".c" else ["c++", "-std=c++20"]
    folders = [f"-I{ROOT / folder}" for folder in ("include", "src", "cli")]
    folders.append(f"-isystem{onnxruntime.headers()}")
    folders.append(f"-isystem{conda.environment('cli-libraries')}/include")
    command = shlex.join([*compiler, *folders, "-c", str(source)])
    return {"directory": str(ROOT), "file": str(source), "command": command}


def _entries(folder: Path) -> list[dict[str, Any]]:
    entries: list[dict[str, Any]] = json.loads((folder / "compile_commands.json").read_bytes())
    return entries
