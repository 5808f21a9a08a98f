"""Given the exported cases, a runner's folder and its list, prints a line for each wrong case."""

import sys
from pathlib import Path

from tests.conformance import values
from tests.conformance.export import RANDOM, REFUSED


def fault(verdict, result, expected):
    if not result.exists():
        return "the runner wrote nothing"
    text = result.read_text()
    if text.startswith("error"):
        return None if verdict in {REFUSED, RANDOM} else " ".join(text.split())
    if verdict == REFUSED:
        return "it ran, although ONNX Runtime refuses it in Python"
    if verdict == RANDOM:
        return None
    outputs = (map(values.from_text, each.splitlines()) for each in (text, expected.read_text()))
    return values.first_difference(*outputs)


def main(cases, results, listing):
    rows = (line.split("\t") for line in (cases / "verdicts.tsv").read_text().splitlines())
    verdicts = {name: verdict for name, verdict, _ in rows}
    for name in (Path(line).stem for line in listing.read_text().splitlines()):
        problem = fault(verdicts[name], results / f"{name}.outputs", cases / f"{name}.expected")
        if problem:
            print(f"{name}: {problem}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
