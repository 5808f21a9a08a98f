"""Reads the #include lines of C and C++ files."""

import re
from pathlib import Path


def named_in(file: Path) -> list[str]:
    """The name in each #include, whichever its quotes."""
    return re.findall(r'(?m)^\s*#\s*include\s*["<]([^">]+)[">]', file.read_text(encoding="utf-8"))
