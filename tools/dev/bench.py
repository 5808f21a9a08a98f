"""`./dev bench`: runs benchmarks, prints their rows and holds them to their goals."""

import dataclasses
import json
import os
import platform
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tools.dev import discovery, planning, process, targets
from tools.dev.benchmarks import Benchmark, Row, Spread
from tools.dev.paths import BUILD
from tools.dev.process import DevError

RESULTS = BUILD / "bench/results.json"


def known_benchmarks() -> dict[str, Benchmark]:
    """Every benchmark, by name."""
    modules = discovery.modules("tools.dev.benchmarks")
    return {name: module.BENCHMARK for name, module in modules.items()}


def run(
    known: Mapping[str, Benchmark], names: Sequence[str], on: str | None, *, check: bool
) -> int:
    """Returns 1 if a benchmark could not run or, with `check`, if a goal was missed."""
    steps = planning.plan("benchmark", known, names, on)
    may_skip = on is None and not check and not process.in_ci()
    machine = _machine()
    print(f"{machine}. Medians, with the quartiles in brackets.")
    records: list[dict[str, Any]] = []
    broken = []
    for step in steps:
        print(f"\n== {step}", flush=True)
        if obstacle := step.obstacle():
            print(obstacle)
            broken += [] if may_skip else [step]
            continue
        try:
            records += _measure(step, known[step.name])
        except DevError as error:
            print(error)
            broken.append(step)

    RESULTS.parent.mkdir(parents=True, exist_ok=True)
    RESULTS.write_text(json.dumps({"machine": machine, "rows": records}, indent=2) + "\n")
    verdicts = [record["met"] for record in records]
    print(f"\n{verdicts.count(True)} goals met, {verdicts.count(False)} missed; see {RESULTS}")
    if broken:
        print(f"could not run: {', '.join(map(str, broken))}")
    return 1 if broken or (check and False in verdicts) else 0


def _measure(step: planning.Step, benchmark: Benchmark) -> list[dict[str, Any]]:
    target = targets.prepare(step.target or "cpu")
    print(f"on {target.description}")
    place = {"benchmark": step.name, "target": target.name, "device": target.description}
    records = []
    for row in benchmark.run(target):
        print(_render(row), flush=True)
        outcome = {"score": row.score._asdict(), "met": row.met}
        records.append(place | dataclasses.asdict(row) | outcome)
    if not records:
        raise DevError("nothing was measured")
    return records


def _render(row: Row) -> str:
    verdict = {True: "ok", False: "MISSED", None: ""}[row.met]
    if not row.peer:
        score = f"{_spread(row.score)} {row.unit}"
    else:
        relation = "times as fast as" if row.speedup else "times"
        score = f"{_spread(row.score)} {relation} {row.peer}"
    bounds = {"at most": row.at_most, "at least": row.at_least}
    goals = [f"goal: {words} {bound:g}" for words, bound in bounds.items() if bound is not None]
    lines = [f"{verdict:8}{row.work}", f"{'':10}{'; '.join([score, *goals])}"]
    if row.peer:
        ours, theirs = _spread(Spread.of(row.ours)), _spread(Spread.of(row.theirs))
        lines.append(f"{'':10}{ours} against {theirs} {row.unit}")
    return "\n".join(lines)


def _spread(spread: Spread) -> str:
    median, low, high = (f"{x:,.0f}" if abs(x) >= 1000 else f"{x:.4g}" for x in spread)
    return median if low == high else f"{median} [{low}, {high}]"


def _machine() -> str:
    details = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", details.read_text() if details.exists() else "")
    return f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores"
