"""Raku has no linter, so: the layout, `raku -c`, the rakudoc, and Test::META."""

import json
from collections.abc import Sequence
from pathlib import Path

from tools.dev import freshness, process
from tools.dev.languages import raku
from tools.dev.paths import BUILD, DEPS, ROOT

WIDTH = 100
LIBRARY = raku.DISTRIBUTION / "lib"


def check(files: Sequence[Path]) -> bool:
    sources = [file for file in files if file.suffix != ".json"]
    problems = [problem for file in sources for problem in _layout(file)] + _unlisted()
    for problem in problems:
        print(problem)
    if problems:
        return False
    inputs: list[str | Path] = [str(raku.programs()), *map(str, files), Path(__file__)]
    inputs += freshness.files_under(raku.DISTRIBUTION)
    freshness.refresh(BUILD / "stamps/raku-lint", inputs, lambda: _compile(sources))
    return True


def _layout(file: Path) -> list[str]:
    return [
        f"{file.relative_to(ROOT)}:{number}: over {WIDTH} columns, a tab, or a trailing space"
        for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1)
        if len(line) > WIDTH or "\t" in line or line != line.rstrip()
    ]


def _unlisted() -> list[str]:
    """Test::META does not look for modules that META6.json leaves out, and zef would drop them."""
    provided = json.loads((raku.DISTRIBUTION / "META6.json").read_text())["provides"].values()
    present = (file.relative_to(raku.DISTRIBUTION) for file in freshness.files_under(LIBRARY))
    return [f"META6.json does not provide {f}" for f in present if f.as_posix() not in provided]


def _compile(files: Sequence[Path]) -> None:
    env = process.environment()
    raku.extend_for_tests(env)
    program = raku.programs() / "raku"
    for file in files:
        # The modules have been compiled by now, as what the tests use.
        if not file.is_relative_to(LIBRARY):
            _silently([program, "-c", file], env)
        elif "=begin pod" in file.read_text(encoding="utf-8"):
            _silently([program, "--doc", file], env)
    # A cache of its own, which changes to the distribution do not empty.
    env["RAKULIB"] = f"inst#{DEPS}/cache/raku"
    meta = "use Test; use Test::META; plan 1; my $*DIST-DIR = $*CWD; meta-ok"
    process.run([program, "-e", meta], env=env, cwd=raku.DISTRIBUTION, quiet=True)


def _silently(command: process.Command, env: process.Environment) -> None:
    result = process.transcript(command, env=env)
    if "Potential difficulties" in result.stdout or "WARNINGS" in result.stdout:
        raise process.DevError(result.stdout)
    process.check(result)
