"""Prints each declaration of the header on a line, for the record of the public API."""

import sys
from pathlib import Path

from . import model


def lines(header: model.Header) -> list[str]:
    found = [f"typedef int64_t {name}" for name in header.handles]
    found += [f"typedef struct {name}" for name in header.opaque_structs]
    for enum in header.enums:
        found += [f"enum {enum.name}: {item.name} = {item.value}" for item in enum.constants]
    for function in header.functions:
        parameters = ", ".join(f"{_spelt(item.type)} {item.name}" for item in function.parameters)
        found.append(f"{function.name}({parameters}) -> {_spelt(function.result)}")
    return found


def _spelt(c_type: model.Type) -> str:
    return f"{'const ' if c_type.is_const else ''}{c_type.name}{'*' * c_type.pointers}"


if __name__ == "__main__":
    print(*lines(model.load(Path(sys.argv[1]))), sep="\n")
