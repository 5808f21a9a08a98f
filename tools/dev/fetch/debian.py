"""Debian packages, fetched by apt under the machine's own settings and unpacked without root."""

import platform
import tempfile
from pathlib import Path

from tools.dev import process
from tools.dev.fetch import pins, store


def is_available(name: str) -> bool:
    """Whether this machine runs the release that an entry of the `debian` table is built for."""
    try:
        release = platform.freedesktop_os_release().get("VERSION_CODENAME")
    except OSError:
        return False
    return bool(release == pins.pin("debian", name)["release"])


def files(name: str) -> Path:
    """A folder with the packages' files, as they would lie under /. No install script runs."""
    pin = pins.pin("debian", name)

    def fill(folder: Path) -> None:
        process.say(f"fetching {pin['packages'][0]} with apt-get")
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            for archive in _download(pin["packages"], Path(scratch)):
                process.run(["dpkg-deb", "--extract", archive, folder])

    return store.install(f"debian-{name}", [pin["release"], *pin["packages"]], fill)


def _download(packages: list[str], folder: Path) -> list[Path]:
    (folder / "partial").mkdir()
    apt = ["apt-get", "-qq", f"-oDir::State::Lists={folder}", f"-oDir::Cache={folder}"]
    # This fails if any of the machine's sources does, which need not be the one that matters.
    update = process.transcript([*apt, "update"])
    download = process.transcript([*apt, "download", *packages], cwd=folder)
    if download.returncode != 0:
        process.check(update)
        process.check(download)
    return sorted(folder.glob("*.deb"))
