"""Writes what the emitters produce, or finds where the tree has drifted from it."""

from collections.abc import Mapping
from pathlib import Path

# Every generated file says this in its first line, behind the language's comment sign.
NOTICE = "Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit."

# The text of each file, by its path from the root of the repository.
Files = Mapping[Path, str]


def drift(root: Path, files: Files) -> list[str]:
    """One line for each file that is missing, out of date or no longer generated."""
    problems = [f"{path} is no longer generated" for path in _leftovers(root, files)]
    for path, text in files.items():
        if not (root / path).is_file():
            problems.append(f"{path} is missing")
        elif (root / path).read_text(encoding="utf-8") != text:
            problems.append(f"{path} is out of date")
    return problems


def write(root: Path, files: Files) -> None:
    for path in _leftovers(root, files):
        (root / path).unlink()
    for path, text in files.items():
        target = root / path
        # An untouched file keeps its time stamp, so nothing is rebuilt for it.
        if not target.is_file() or target.read_text(encoding="utf-8") != text:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(text, encoding="utf-8", newline="\n")


def _leftovers(root: Path, files: Files) -> list[Path]:
    folders = {path.parent for path in files}
    present = (path for folder in folders for path in (root / folder).glob("*") if path.is_file())
    return sorted(
        path.relative_to(root)
        for path in present
        if path.relative_to(root) not in files
        and NOTICE.encode() in path.read_bytes().partition(b"\n")[0]
    )
