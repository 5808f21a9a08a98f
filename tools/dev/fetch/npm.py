"""Files out of npm packages, fetched by npm under the user's own npm settings."""

import base64
import hashlib
import shutil
import tarfile
import tempfile
from pathlib import Path, PurePosixPath

from tools.dev import process
from tools.dev.fetch import conda, pins, store
from tools.dev.process import DevError


def files(name: str, inner: str) -> Path:
    """A folder with the files of one folder of a pinned package. No install script runs."""
    pin = pins.pin("npm", name)

    def fill(folder: Path) -> None:
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            archive = _download(f"{pin.get('package', name)}@{pin['version']}", Path(scratch))
            _verify(archive, pin["integrity"])
            _unpack(archive, PurePosixPath("package", inner), folder)

    return store.install(f"npm-{name}", [pin["integrity"], inner], fill)


def _download(package: str, folder: Path) -> Path:
    env = process.environment()
    if not shutil.which("npm"):
        process.prepend(env, "PATH", conda.environment("nodejs") / "bin")
    process.say(f"fetching {package}")
    process.run(["npm", "pack", "--ignore-scripts", package], env=env, cwd=folder, quiet=True)
    return next(folder.glob("*.tgz"))


def _verify(archive: Path, integrity: str) -> None:
    algorithm, expected = integrity.split("-", 1)
    with archive.open("rb") as file:
        digest = hashlib.file_digest(file, algorithm).digest()
    if digest != base64.b64decode(expected):
        raise DevError(f"the hash of {archive.name} is not the one that was pinned")


def _unpack(archive: Path, inner: PurePosixPath, folder: Path) -> None:
    with tarfile.open(archive) as package:
        for member in package:
            path = PurePosixPath(member.name)
            if path.parent == inner and (source := package.extractfile(member)):
                with (folder / path.name).open("wb") as destination:
                    shutil.copyfileobj(source, destination)
