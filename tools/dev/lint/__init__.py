"""Every linter and formatter, and the files that each one reads."""

import re
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tools.dev import freshness, jdk, maven, process
from tools.dev.fetch import pip
from tools.dev.lint import clang_tidy, layers, oldest_jdk, raku
from tools.dev.paths import BUILD, DIST, ROOT
from tools.dev.process import DevError

Files = Sequence[Path]
Action = Callable[[Files], bool]

C_FAMILY = r".*\.(c|cpp|h|hpp)"
PYTHON = r".*\.py"
PYSPARK = "python/|bench/pyspark_"


@dataclass(frozen=True)
class Linter:
    """A check of the files whose path from the root matches `pattern`, and maybe a repair."""

    pattern: str
    check: Action
    fix: Action | None = None

    def select(self, files: Files) -> list[Path]:
        return [f for f in files if re.fullmatch(self.pattern, f.relative_to(ROOT).as_posix())]


def sources(paths: Sequence[str] = ()) -> list[Path]:
    """The project's files, or those of them under some paths."""
    top = [path for path in ROOT.iterdir() if path not in {BUILD, DIST} and path.name[0] != "."]
    everything = [*filter(Path.is_file, top), *freshness.files_under(ROOT / ".ci", *top)]
    wanted = [Path(path).resolve() for path in paths] or [ROOT]
    for path in wanted:
        if not any(file.is_relative_to(path) for file in everything):
            raise DevError(f"{path} is no linter and holds no source file of the project")
    return [file for file in everything if any(map(file.is_relative_to, wanted))]


def format_files(paths: Sequence[str]) -> None:
    """Applies every formatter."""
    files = sources(paths)
    failed = [
        name
        for name, linter in LINTERS.items()
        if linter.fix and (selected := linter.select(files)) and not linter.fix(selected)
    ]
    if failed:
        raise DevError(f"could not finish: {', '.join(failed)}")


def _tool(name: str, *flags: str) -> Action:
    def action(files: Files) -> bool:
        return process.attempt([pip.environment("lint") / name, *flags, *files]).returncode == 0

    return action


def _mypy(packages: str) -> Action:
    """`packages` is the entry of pins.toml that has the types which the files use."""

    def action(files: Files) -> bool:
        cache = f"--cache-dir={BUILD}/mypy/{packages}"
        return _tool("mypy", f"--python-executable={pip.python(packages)}", cache)(files)

    return action


def _java_format(*flags: str) -> Action:
    def action(files: Files) -> bool:
        formatter = [*jdk.java(), "-jar", maven.artifact("google-java-format")]
        return process.attempt([*formatter, *flags, *files]).returncode == 0

    return action


def _bindgen(*flags: str) -> Action:
    def action(_: Files) -> bool:
        command: process.Command = [pip.python("bindgen"), "-m", "tools.bindgen", *flags]
        return process.attempt(command, cwd=ROOT).returncode == 0

    return action


def _error_prone(files: Files) -> bool:
    modules = {file.relative_to(maven.JAVA).parts[0] for file in files}
    projects = f"--projects={','.join(sorted(modules))}"
    result = maven.attempt("--activate-profiles=lint", projects, "--also-make", "test-compile")
    # With -Werror, javac would stop at the first file that has a warning.
    if result.returncode == 0 and not re.search(r"\[WARNING\] .*\.java", result.stdout):
        return True
    print(maven.problems(result.stdout))
    for module in maven.modules():
        # Classes that are up to date would not be checked again.
        shutil.rmtree(maven.JAVA / module / "target/lint", ignore_errors=True)
    return False


LINTERS = {
    "bindgen": Linter(
        r"include/ortbind/ortbind\.h|tools/bindgen/.*", _bindgen("--check"), _bindgen()
    ),
    "layers": Linter(f"(src|cli)/{C_FAMILY}", layers.check),
    "clang-format": Linter(
        C_FAMILY, _tool("clang-format", "--dry-run", "--Werror"), _tool("clang-format", "-i")
    ),
    "ruff": Linter(
        PYTHON,
        _tool("ruff", "check", "--quiet"),
        _tool("ruff", "check", "--quiet", "--select=I", "--fix"),
    ),
    "ruff-format": Linter(
        PYTHON, _tool("ruff", "format", "--quiet", "--diff"), _tool("ruff", "format", "--quiet")
    ),
    "mypy": Linter(f"(?!(.*/)?(tests?|t)/|{PYSPARK}){PYTHON}", _mypy("python")),
    "mypy-pyspark": Linter(f"(?={PYSPARK}){PYTHON}", _mypy("pyspark")),
    "shellcheck": Linter(r"dev|\.ci/run|tools/dev/bundled/run|.*\.sh", _tool("shellcheck")),
    "java-format": Linter(
        r".*\.java", _java_format("--dry-run", "--set-exit-if-changed"), _java_format("--replace")
    ),
    "error-prone": Linter(r"java/[^/]+/src/.*\.java", _error_prone),
    "jdk-21": Linter(r"java/(?!(text-)?benchmarks/)[^/]+/src/main/.*\.java", oldest_jdk.check),
    "raku": Linter(r"raku/META6\.json|(raku|tests/fuzz)/.*\.raku(mod|test)?", raku.check),
    "clang-tidy": Linter(C_FAMILY, clang_tidy.check),
}
