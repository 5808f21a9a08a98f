"""Rows in words: for the terminal, and as the manual's tables."""

from collections.abc import Sequence
from dataclasses import dataclass

from tools.dev.benchmarks import Row, Spread

# The multiples that a figure in one of these units is shown in, largest first.
MULTIPLES = {
    "ns": ((1e9, "s"), (1e6, "ms"), (1e3, "µs")),
    "bytes": ((1e9, "GB"), (1e6, "MB"), (1e3, "kB")),
}
COLUMNS = ("work", "against", "ortbind", "peer", "ratio", "goal")


@dataclass(frozen=True)
class Results:
    """One run of one benchmark on one target."""

    benchmark: str
    target: str
    device: str
    machine: str
    rows: Sequence[Row]


def text(row: Row, previous: Row | None) -> str:
    """A row for the terminal, under the name of its work unless the previous row gave that."""
    heading = "" if previous and previous.work == row.work else f"{row.work}\n"
    line = _figure(row.ours, row.unit)
    if row.peer:
        line = f"{_ratio(row)} {row.peer}: {line} against {_figure(row.theirs, row.unit)}"
    goal = f"; goal: {_goal(row)}" if row.verdict else ""
    return f"{heading}  {row.verdict.replace('missed', 'MISSED'):8}{line}{goal}"


def markdown(results: Sequence[Results]) -> str:
    """A table for each target, in the order in which the targets first appear."""
    lines = [f"Measured on {' and '.join(sorted({each.machine for each in results}))}."]
    for target, device in {each.target: each.device for each in results}.items():
        lines += ["", f"### On `{target}`: {device}", "", _line(COLUMNS), _line(["---"] * 6)]
        for each in (each for each in results if each.target == target):
            work = None
            for row in each.rows:
                label = "" if row.work == work else f"`{each.benchmark}`: {row.work}"
                lines.append(_line([label, *_cells(row)]))
                work = row.work
    return "\n".join([*lines, ""])


def _cells(row: Row) -> list[str]:
    verdict = row.verdict.replace("missed", "**missed**")
    goal = f"{_goal(row)}: {verdict}" if verdict else ""
    if not row.peer:
        return ["", _figure(row.ours, row.unit), "", "", goal]
    ours, theirs = (_figure([Spread.of(side).median], row.unit) for side in (row.ours, row.theirs))
    return [row.peer, ours, theirs, _ratio(row).removesuffix(" as"), goal]


def _line(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _goal(row: Row) -> str:
    if row.may_tie and row.speedup and row.at_least == 1:
        return "no slower"
    bounds = {"at most": row.at_most, "at least": row.at_least}
    return ", ".join(f"{words} {bound:g}" for words, bound in bounds.items() if bound is not None)


def _ratio(row: Row) -> str:
    return f"{_spread(row.score, 1)} {'times as fast as' if row.speedup else 'times'}"


def _figure(samples: Sequence[float], unit: str) -> str:
    spread = Spread.of(samples)
    multiples = (each for each in MULTIPLES.get(unit, ()) if abs(spread.median) >= each[0])
    scale, name = next(multiples, (1, unit))
    return f"{_spread(spread, scale)} {name}"


def _spread(spread: Spread, scale: float) -> str:
    median, low, high = (_number(value / scale) for value in spread)
    return median if low == high else f"{median} [{low}, {high}]"


def _number(value: float) -> str:
    """Three significant digits, or a whole number."""
    return f"{value:,.0f}" if abs(value) >= 99.95 or value == round(value) else f"{value:#.3g}"
