"""Runs the ONNX backend test data through a binding. tests/conformance says what a runner does."""

import re
import tempfile
from collections import Counter
from pathlib import Path

from tools.dev import freshness, process
from tools.dev.fetch import pip, store
from tools.dev.paths import ROOT
from tools.dev.process import Command, Environment
from tools.dev.suites import Counts

MUST_PASS = {"passes", "beyond Python"}
# Every kind of value and the common operators. Other providers have faults of their own elsewhere.
SAMPLE = (
    r"node\.test_(add|and|argmax_default|basic_conv|cast_(FLOAT_to_(BFLOAT16|DOUBLE|INT4)|INT4_to)"
    r"|concat_2d|constantofshape|equal|expand|gather_\d|gemm|identity|if|matmul_\dd$|optional_"
    r"|reshape|sequence_insert|shape|slice|string_concat|transpose|where)"
)


def cases() -> Path:
    """The folder of exported cases, with the verdict of Python's onnxruntime on each."""
    python = pip.python("python")

    def fill(folder: Path) -> None:
        process.run([python, "-m", "tests.conformance.export", folder], quiet=True)

    sources = [file.read_text() for file in freshness.files_under(ROOT / "tests/conformance")]
    return store.install("conformance", [str(python), *sources], fill)


def run(runner: Command, env: Environment, sample: str | None = None) -> Counts:
    """Runs all cases, or those that must pass and whose names match `sample`."""
    folder = cases()
    rows = [line.split("\t") for line in (folder / "verdicts.tsv").read_text().splitlines()]
    if sample:
        rows = [row for row in rows if row[1] in MUST_PASS and re.search(sample, row[0])]
    with tempfile.TemporaryDirectory() as results:
        listing = Path(results, "cases.txt")
        listing.write_text("".join(f"{folder / row[0]}.inputs\n" for row in rows))
        ran = process.attempt([*runner, env["ORTBIND_TEST_DEVICE"], results, listing], env=env)
        judge: Command = [pip.python("python"), "-m", "tests.conformance.judge"]
        faults = process.output([*judge, folder, results, listing]).splitlines()
    for (verdict, cause), count in sorted(Counter((row[1], row[2]) for row in rows).items()):
        print(f"{count:6} {verdict}{': ' if cause else ''}{cause}")
    print(*(f"FAILED  {fault}" for fault in faults), sep="\n")
    wrong = {fault.partition(":")[0] for fault in faults}
    passed = sum(row[1] in MUST_PASS and row[0] not in wrong for row in rows)
    return Counts(passed, len(faults) + (ran.returncode != 0))
