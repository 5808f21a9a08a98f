"""Regenerates the raw bindings, or with --check fails where they differ from the header."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from . import java, model, output, raku

ROOT = Path(__file__).resolve().parents[2]
EMITTERS: list[Callable[[model.Header], output.Files]] = [java.emit, raku.emit]


def main() -> int:
    parser = argparse.ArgumentParser(prog="bindgen", description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 on drift")
    parser.add_argument("--root", type=Path, default=ROOT, help="the repository")
    arguments = parser.parse_args()

    try:
        header = model.load(arguments.root / "include/ortbind/ortbind.h")
        files = {path: text for emit in EMITTERS for path, text in emit(header).items()}
    except model.HeaderError as error:
        print(f"bindgen: {error}", file=sys.stderr)
        return 1
    if not arguments.check:
        output.write(arguments.root, files)
        return 0
    problems = output.drift(arguments.root, files)
    for problem in problems:
        print(problem, file=sys.stderr)
    if problems:
        print("Regenerate with ./dev format.", file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
