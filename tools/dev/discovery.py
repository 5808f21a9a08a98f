"""Finds the modules of a package, so that adding one needs no entry in a list."""

import importlib
import pkgutil
from collections.abc import Iterable, Mapping
from types import ModuleType
from typing import TypeVar

from tools.dev.process import DevError

T = TypeVar("T")


def modules(package: str) -> dict[str, ModuleType]:
    """A package's public modules by their command-line names: cuda_sim.py is `cuda-sim`."""
    found = pkgutil.iter_modules(importlib.import_module(package).__path__)
    return {
        module.name.replace("_", "-"): importlib.import_module(f"{package}.{module.name}")
        for module in found
        if not module.name.startswith("_")
    }


def choose(kind: str, known: Mapping[str, T], names: Iterable[str]) -> dict[str, T]:
    """The named entries; an unknown name is an error that lists the known ones."""
    chosen = {}
    for name in names:
        if name not in known:
            raise DevError(f"no {kind} named {name!r}; there are: {', '.join(known) or 'none'}")
        chosen[name] = known[name]
    return chosen
