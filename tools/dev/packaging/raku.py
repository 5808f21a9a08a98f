"""The Raku distribution, as an archive for zef."""

import json
from collections.abc import Sequence
from pathlib import Path

from tools.dev.packaging import files, native
from tools.dev.packaging.platforms import Platform
from tools.dev.paths import BUILD, ROOT

SOURCE = ROOT / "raku"


def archive(platforms: Sequence[Platform], output: Path) -> Path:
    meta = json.loads((SOURCE / "META6.json").read_bytes())
    files.require_version(SOURCE / "META6.json", meta["version"])
    folder = BUILD / "package" / f"{meta['name']}-{meta['version']}"
    files.copy_sources(SOURCE, folder)
    files.place(files.LICENSE, folder / "LICENSE")
    native.place_cores(platforms, folder / "native")
    return files.write_tar(folder, output / f"{folder.name}.tar.gz")
