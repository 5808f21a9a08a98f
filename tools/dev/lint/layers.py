"""Holds the core to its layers: each includes only those below it, and the command none."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tools.dev.lint import includes
from tools.dev.paths import ROOT

# The folders of src/, from the top down.
LAYERS = (
    "capi",
    "generation",
    "serving",
    "binding",
    "state",
    "session",
    "tensor",
    "device",
    "runtime",
)


def check(files: Sequence[Path]) -> bool:
    """Prints each violation, and returns whether there was none."""
    found = [f"{f.relative_to(ROOT)}: {text}" for f in files for text in violations(f, ROOT)]
    for line in found:
        print(line)
    return not found


def violations(file: Path, root: Path) -> Iterator[str]:
    """What is wrong with one file of src/ or cli/."""
    core = root / "src"
    allowed: Sequence[str] = ()
    if file.is_relative_to(core):
        layer = file.relative_to(core).parts[0]
        if layer not in LAYERS:
            yield f"is in none of the layers {', '.join(LAYERS)}"
            return
        allowed = LAYERS[LAYERS.index(layer) :]
    for name in includes.named_in(file):
        candidates = [(folder / name).resolve() for folder in (file.parent, core, root)]
        header = next(filter(Path.is_file, candidates), None)
        if header and header.is_relative_to(core):
            layer = header.relative_to(core).parts[0]
            if layer not in allowed:
                yield f"includes {name}, but may not depend on the layer {layer}"
