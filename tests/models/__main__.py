"""Writes every registered model into the folder given as the argument."""

import importlib
import pkgutil
import sys
from pathlib import Path

from tests import models


def main(folder: Path) -> None:
    for module in pkgutil.iter_modules(models.__path__):
        if not module.name.startswith("_"):
            importlib.import_module(f"{models.__name__}.{module.name}")
    for name, builder in models.BUILDERS.items():
        built = builder()
        file = folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(built if isinstance(built, bytes) else built.SerializeToString())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
