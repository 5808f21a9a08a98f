"""The native archive of each platform, unpacked."""

import functools
import shutil

import pytest

from tools.dev import process
from tools.dev.packaging import files
from tools.dev.paths import ROOT


@pytest.fixture(scope="session")
def unpack(tmp_path_factory):
    """A function from a platform's name to its prefix. Each is built when first asked for."""
    folder = tmp_path_factory.mktemp("platforms")

    @functools.cache
    def prefix(name):
        process.run([ROOT / "dev", "package", "native", f"--platform={name}", f"--output={folder}"])
        stem = f"ortbind-{files.version()}-{name}"
        shutil.unpack_archive(next(folder.glob(f"{stem}.*")), folder)
        return folder / stem

    yield prefix
    shutil.rmtree(folder)
