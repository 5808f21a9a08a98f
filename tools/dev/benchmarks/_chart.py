"""The manual's chart: a bar for each headline row."""

from collections.abc import Iterator, Sequence
from html import escape

from tools.dev.benchmarks import Row
from tools.dev.benchmarks._report import Results

WIDTH = 800
MARGIN = 20
TOP = 50
HEADING_HEIGHT = 28
ROW_HEIGHT = 44
BAR_LEFT = 410
LONGEST_BAR = 320
STYLE = (
    "text{font:14px system-ui,sans-serif;fill:#1f2328}"
    ".heading{font-weight:600}"
    ".title{font-size:17px;font-weight:600}.note{font-size:12px;fill:#59636e}"
)


def draw(results: Sequence[Results]) -> str:
    """An SVG with its own background, so that it reads on light and dark pages."""
    rows = [row for each in results for row in each.rows if row.headline]
    rows.sort(key=lambda row: -row.score.median)
    scale = LONGEST_BAR / max([1, *(row.score.high for row in rows)])
    bottom = TOP
    bars = []
    for heading, real_model in (("Real models", True), ("Calls and copies", False)):
        bars.append(_text(MARGIN, bottom + 14, heading, "heading"))
        bottom += HEADING_HEIGHT
        for row in rows:
            if row.real_model == real_model:
                bars += _bar(row, bottom, scale)
                bottom += ROW_HEIGHT
    height = bottom + 48
    parity = f"{BAR_LEFT + scale:.1f}"
    machines = " and ".join(sorted({each.machine for each in results}))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}">',
        f"<style>{STYLE}</style>",
        f'<rect width="{WIDTH}" height="{height}" rx="6" fill="#fff"/>',
        _text(MARGIN, 32, "How many times as fast ortbind is (medians and quartiles)", "title"),
        *bars,
        f'<path d="M{parity} {TOP - 6}V{bottom}" stroke="#59636e" stroke-dasharray="3 3"/>',
        _text(BAR_LEFT + scale - 15, bottom + 14, "equal", "note"),
        _text(MARGIN, bottom + 34, f"Drawn by ./dev bench on {machines}.", "note"),
        "</svg>",
    ]
    return "\n".join([*parts, ""])


def _bar(row: Row, top: int, scale: float) -> Iterator[str]:
    median, low, high = (value * scale for value in row.score)
    yield _text(MARGIN, top + 12, str(row.headline))
    yield _text(MARGIN, top + 28, f"against {row.peer}", "note")
    yield f'<rect x="{BAR_LEFT}" y="{top + 3}" width="{median:.1f}" height="24" fill="#6cb0f5"/>'
    yield f'<path d="M{BAR_LEFT + low:.1f} {top + 15}h{high - low:.1f}" stroke="#1f2328"/>'
    yield _text(BAR_LEFT + max(high, scale) + 8, top + 20, f"{row.score.median:.2f}")


def _text(x: float, y: float, words: str, style: str = "") -> str:
    styled = f' class="{style}"' if style else ""
    return f'<text x="{x:.0f}" y="{y:.0f}"{styled}>{escape(words)}</text>'
