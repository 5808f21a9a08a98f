"""`./dev bench`: runs benchmarks, prints their rows and holds them to their goals."""

import dataclasses
import json
import os
import platform
import re
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from tools.dev import discovery, planning, process, targets
from tools.dev.benchmarks import EFFORT, Benchmark, Row, _chart, _report
from tools.dev.benchmarks._report import Results
from tools.dev.paths import BUILD, ROOT
from tools.dev.process import DevError

# The samples of the latest run of each benchmark on each target.
RESULTS = BUILD / "bench/results"
DOCS = ROOT / "docs"
TABLES = re.compile(r"(?s)(<!-- results: .*? -->\n).*(<!-- end of results -->)")


def known_benchmarks() -> dict[str, Benchmark]:
    """Every benchmark, by name."""
    modules = discovery.modules("tools.dev.benchmarks")
    return {name: module.BENCHMARK for name, module in modules.items()}


def run(
    known: Mapping[str, Benchmark],
    names: Sequence[str],
    on: str | None,
    *,
    check: bool,
    quick: bool = False,
) -> int:
    """Returns 1 if a benchmark could not run or, with `check`, if a goal was missed."""
    EFFORT.quick = quick
    may_skip = on is None and not check and not process.in_ci()
    if quick:
        known = {
            name: dataclasses.replace(each, targets=(*each.targets, *each.rehearsals))
            for name, each in known.items()
        }
    else:
        print(f"{machine()}. Medians, with the quartiles in brackets.")
    verdicts = []
    broken = []
    for step in planning.plan("benchmark", known, names, on):
        print(f"\n== {step}", flush=True)
        if obstacle := step.obstacle():
            print(obstacle)
            broken += [] if may_skip else [step]
            continue
        try:
            verdicts += [row.verdict for row in _measure_and_keep(step, known[step.name])]
        except DevError as error:
            print(error)
            broken.append(step)

    if not quick:
        print(f"\n{tally(verdicts)}")
    if broken:
        print(f"could not run: {', '.join(map(str, broken))}")
    return 1 if broken or (check and "missed" in verdicts) else 0


def tally(verdicts: Sequence[str]) -> str:
    met, tied, missed = map(verdicts.count, ("met", "tie", "missed"))
    return f"{met} goals met, {tied} tied, {missed} missed"


def publish(known: Mapping[str, Benchmark]) -> None:
    """Puts the latest results of every default benchmark into the manual, and draws its chart."""
    steps = planning.plan("benchmark", known, [], None)
    if absent := [str(step) for step in steps if not _file(step).exists()]:
        raise DevError(f"docs/ is unchanged, as there are no results for {', '.join(absent)}")
    results = [_load(step) for step in steps]
    page = DOCS / "performance.md"
    tables = _report.markdown(results)
    text, found = TABLES.subn(lambda old: f"{old[1]}\n{tables}\n{old[2]}", page.read_text("utf-8"))
    if not found:
        raise DevError(f"{page} has lost the comments that mark its results")
    page.write_text(text, "utf-8")
    (DOCS / "performance.svg").write_text(_chart.draw(results), "utf-8")
    process.say(f"wrote {page} and its chart")


def measure(benchmark: Benchmark, target: targets.Target) -> list[Row]:
    """Runs one benchmark, and prints its rows as they come. A quick run prints no figures."""
    print(f"on {target.description}")
    start = time.monotonic()
    rows: list[Row] = []
    for row in benchmark.run(target):
        if EFFORT.quick:
            print(f"ran {row.work}{f', against {row.peer}' if row.peer else ''}", flush=True)
        else:
            print(_report.text(row, rows[-1] if rows else None), flush=True)
        rows.append(row)
    if not rows:
        raise DevError("nothing was measured")
    print(f"took {time.monotonic() - start:.0f} s")
    return rows


def _measure_and_keep(step: planning.Step, benchmark: Benchmark) -> list[Row]:
    target = targets.prepare(step.target or "cpu")
    if not EFFORT.quick:
        _file(step).unlink(missing_ok=True)
    rows = measure(benchmark, target)
    if not EFFORT.quick:
        results = Results(step.name, target.name, target.description, machine(), rows)
        RESULTS.mkdir(parents=True, exist_ok=True)
        _file(step).write_text(json.dumps(dataclasses.asdict(results)))
    return rows


def _file(step: planning.Step) -> Path:
    return RESULTS / f"{step.name}.{step.target or 'cpu'}.json"


def _load(step: planning.Step) -> Results:
    fields = json.loads(_file(step).read_text())
    return Results(**fields | {"rows": [Row(**row) for row in fields["rows"]]})


def machine() -> str:
    details = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", details.read_text() if details.exists() else "")
    return f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores"
