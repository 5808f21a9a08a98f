"""The folders that `dev` works in."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
DIST = ROOT / "dist"
# Resolved, so that checkouts whose .deps links to one folder agree on every path in it.
DEPS = (ROOT / ".deps").resolve()
