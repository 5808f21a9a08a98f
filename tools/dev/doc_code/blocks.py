"""Finds the blocks of code in a Markdown page.

A comment right before a block gives it settings and the code that the reader need not see:

    <!-- test on=cuda-sim model.onnx=linear
    code before
    ...
    code after
    -->

A block marked `output` right after it is what it must print.
"""

import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field

from tools.dev.process import DevError

LANGUAGES = ("java", "cpp", "c", "raku")
# A fence that is labelled so would escape the tests.
MISSPELT = {"c++": "cpp", "cxx": "cpp", "perl6": "raku"}

_FENCE = re.compile(r"^( *)```(\S*)[^\n]*\n(.*?)^\1```[ ]*$", re.MULTILINE | re.DOTALL)
_COMMENT = re.compile(r"<!-- test\b([^\n]*?)(?:\n(.*?))?-->\s*\Z", re.DOTALL)
_PLACEHOLDER = re.compile(r"^ *\.\.\. *$", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    """One program."""

    page: str
    line: int
    language: str
    code: str
    output: str | None = None
    target: str = "cpu"
    runs: bool = True
    # A Maven module whose provided dependencies it needs too.
    module: str | None = None
    # What the files that it opens really are, by their names.
    files: Mapping[str, str] = field(default_factory=dict)

    @property
    def place(self) -> str:
        return f"{self.page}:{self.line}"

    @property
    def identifier(self) -> str:
        """A name for a class, a namespace or a file."""
        return re.sub(r"\W", "_", self.place)


def parse(page: str, text: str) -> list[Block]:
    """The blocks of a page that are in a language that we test."""
    fences = list(_FENCE.finditer(text))
    blocks = []
    for index, fence in enumerate(fences):
        line = text.count("\n", 0, fence.start()) + 1
        label = fence[2].lower()
        if label in MISSPELT:
            raise DevError(f"{page}:{line}: label the block {MISSPELT[label]}")
        if label in LANGUAGES:
            before = text[fences[index - 1].end() if index else 0 : fence.start()]
            following = fences[index + 1 : index + 2]
            outputs = [textwrap.dedent(each[3]) for each in following if each[2] == "output"]
            shown = Block(page, line, label, textwrap.dedent(fence[3]), next(iter(outputs), None))
            blocks.append(_prepared(shown, before))
    return blocks


def _prepared(block: Block, before: str) -> Block:
    comment = _COMMENT.match(before, max(before.rfind("<!--"), 0))
    if not comment:
        return block
    hidden = _PLACEHOLDER.split(textwrap.dedent(comment[2] or ""), maxsplit=1)
    code = hidden[0] + block.code + "".join(hidden[1:])
    words = comment[1].split()
    flags = {word for word in words if "=" not in word}
    if unknown := flags - {"compile-only"}:
        raise DevError(f"{block.place}: unknown setting {', '.join(sorted(unknown))}")
    settings = dict(word.split("=", 1) for word in words if "=" in word)
    target, module = settings.pop("on", "cpu"), settings.pop("module", None)
    return Block(
        block.page,
        block.line,
        block.language,
        code,
        block.output,
        target=target,
        runs=not flags,
        module=module,
        files=settings,
    )
