"""Reads pins.toml, and keeps the lock files that complete it."""

import tomllib
from collections.abc import Callable
from typing import Any

from tools.dev.discovery import choose
from tools.dev.paths import ROOT
from tools.dev.process import DevError, in_ci, say

PINS = ROOT / "tools/dev/pins.toml"
LOCKS = ROOT / "tools/dev/locks"


def table(kind: str) -> dict[str, Any]:
    """All the pins of one kind."""
    entries: dict[str, Any] = tomllib.loads(PINS.read_text())[kind]
    return entries


def pin(kind: str, name: str) -> Any:
    """One entry of pins.toml."""
    return choose(f"{kind} pin", table(kind), [name])[name]


def lock(name: str, wanted: list[str], resolve: Callable[[], list[str]]) -> list[str]:
    """The exact packages that satisfy `wanted`, resolved again only when that list changes."""
    file = LOCKS / f"{name}.txt"
    header = f"# Written by dev for: {', '.join(wanted)}"
    lines = file.read_text().splitlines() if file.exists() else []
    if lines[:1] == [header]:
        return lines[1:]
    if in_ci():
        raise DevError(f"{file} does not match pins.toml: run this outside CI and commit the file")
    say(f"resolving {', '.join(wanted)}; commit {file}")
    packages = sorted(resolve())
    file.write_text("\n".join([header, *packages, ""]))
    return packages
