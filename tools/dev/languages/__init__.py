"""What `./dev exec` puts in reach. Each module here has `extend(env)`, which builds its part."""

import shlex
from collections.abc import Sequence

from tools.dev import discovery, freshness, process
from tools.dev.paths import BUILD
from tools.dev.process import Environment


def extend(env: Environment, names: Sequence[str] = ()) -> None:
    """Adds the named languages, or all, to an environment."""
    known = discovery.modules(__name__)
    for module in discovery.choose("language", known, names or known).values():
        module.extend(env)


def add_program(env: Environment, name: str, command: process.Command) -> None:
    """Puts a script on PATH that runs a command with the script's arguments."""
    script = BUILD / "programs" / name / name
    text = f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n'

    def write() -> None:
        script.write_text(text)
        script.chmod(0o755)

    freshness.refresh(script.with_name(".written"), [text], write)
    process.prepend(env, "PATH", script.parent)
