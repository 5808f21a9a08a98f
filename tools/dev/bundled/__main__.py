"""The `run` of a bundle: runs its parts, and copies all that they print into a report."""

import argparse
import contextlib
import io
import json
import sys
import tempfile
import time
from pathlib import Path
from typing import TextIO

from tools.dev import bench, bundled, discovery
from tools.dev.benchmarks import EFFORT
from tools.dev.bundled import machine
from tools.dev.bundled.parts import PARTS, Outcome
from tools.dev.paths import ROOT
from tools.dev.process import DevError


class Tee(io.TextIOBase):
    """Writes to several files at once, so that a run that is killed leaves its report so far."""

    def __init__(self, *files: TextIO) -> None:
        self._files = files

    def write(self, text: str) -> int:
        for file in self._files:
            file.write(text)
            file.flush()
        return len(text)


def main() -> int:
    parser = _parser()
    options = parser.parse_args()
    try:
        names = list(discovery.choose("part", PARTS, options.parts or PARTS))
        report = options.report.open("w", encoding="utf-8")
    except (DevError, OSError) as error:
        parser.error(str(error))
    with (
        report,
        contextlib.redirect_stdout(Tee(sys.stdout, report)),
        tempfile.TemporaryDirectory() as scratch,
    ):
        try:
            found = machine.prepare(
                options.device, options.onnxruntime, options.cuda, Path(scratch)
            )
        except DevError as error:
            print(f"cannot start: {error}")
            return 1
        EFFORT.quick = options.quick or found.target.name != "cuda"
        return _run(found, names)


def _run(found: machine.Machine, names: list[str]) -> int:
    print(f"ortbind {json.loads((ROOT / bundled.MANIFEST).read_text())['source']}")
    print(f"ONNX Runtime {found.onnxruntime_version} on {found.target.description}")
    print(f"host: {bench.machine()}")
    lines = []
    statuses = set()
    for name in names:
        print(f"\n== {name}")
        start = time.monotonic()
        try:
            outcome = PARTS[name](found)
        except DevError as error:
            print(error)
            outcome = Outcome("FAILED", str(error).splitlines()[0])
        seconds = time.monotonic() - start
        lines.append(f"{outcome.status:9}{name:19}{seconds:4.0f} s   {outcome.detail}")
        print(lines[-1])
        statuses.add(outcome.status)
    print("\n== summary", *lines, sep="\n")
    return 0 if "ok" in statuses and "FAILED" not in statuses else 1


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="run",
        description="Tests and measures ortbind on a GPU, with no network.",
        epilog="Exits 1 if a part fails, or all are skipped. A missed goal of speed is no failure.",
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"just {', '.join(PARTS)}")
    parser.add_argument(
        "--onnxruntime",
        type=Path,
        required=True,
        metavar="DIR",
        help="the folder of ONNX Runtime's libraries, such as a wheel's onnxruntime/capi",
    )
    parser.add_argument(
        "--cuda",
        type=Path,
        action="append",
        default=[],
        metavar="DIR",
        help="a folder with the libraries of CUDA or cuDNN at any depth; may be repeated",
    )
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda", help="default: cuda")
    parser.add_argument(
        "--quick",
        action="store_true",
        help="only see that the benchmarks run and agree, as is always so without a real GPU",
    )
    parser.add_argument(
        "--report", type=Path, default="report.txt", metavar="FILE", help="default: report.txt"
    )
    return parser


if __name__ == "__main__":
    sys.exit(main())
