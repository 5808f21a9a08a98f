"""The project's version and sources, and archives that depend on nothing but their contents."""

import gzip
import re
import shutil
import stat
import tarfile
import zipfile
from pathlib import Path

from tools.dev import freshness
from tools.dev.paths import ROOT
from tools.dev.process import DevError

LICENSE = ROOT / "LICENSE"
# The start of 2000. Tools distrust a time of 0, and zip files cannot hold it.
TIME = 946_684_800


def version() -> str:
    """The version in CMakeLists.txt, which every package must have."""
    found = re.search(r"(?m)^\s*VERSION (\d+\.\d+\.\d+)$", (ROOT / "CMakeLists.txt").read_text())
    if not found:
        raise DevError("CMakeLists.txt gives the project no VERSION")
    return found[1]


def require_version(file: Path, found: str | None) -> None:
    if found != version():
        raise DevError(f"{file} has version {found}, but CMakeLists.txt has {version()}")


def place(source: Path, target: Path) -> None:
    """Copies a file, making the folders above it."""
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)


def copy_sources(source: Path, target: Path) -> None:
    """Replaces a folder with a copy of another, without hidden files and build output."""
    shutil.rmtree(target, ignore_errors=True)
    for file in freshness.files_under(source):
        place(file, target / file.relative_to(source))


def write_tar(folder: Path, archive: Path) -> Path:
    """Packs a folder, under its own name, as .tar.gz."""

    def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid = member.gid = 0
        member.uname = member.gname = ""
        member.mtime = TIME
        member.mode = 0o755 if member.mode & stat.S_IXUSR else 0o644
        return member

    with (
        gzip.GzipFile(archive, "wb", mtime=TIME) as stream,
        tarfile.open(fileobj=stream, mode="w") as tar,
    ):
        tar.add(folder, folder.name, filter=anonymous)
    return archive


def write_zip(folder: Path, archive: Path) -> Path:
    """The same as .zip."""
    with zipfile.ZipFile(archive, "w") as packed:
        for file in sorted(filter(Path.is_file, folder.rglob("*"))):
            member = zipfile.ZipInfo(file.relative_to(folder.parent).as_posix())
            member.external_attr = (stat.S_IFREG | 0o644) << 16
            packed.writestr(member, file.read_bytes(), zipfile.ZIP_DEFLATED)
    return archive
