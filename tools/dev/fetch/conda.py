"""conda-forge packages, installed with py-rattler so that no conda program is needed."""

import json
import os
import platform
import re
import sys
from pathlib import Path

from tools.dev import process
from tools.dev.fetch import pins, pip, store
from tools.dev.paths import DEPS
from tools.dev.process import DevError

CHANNEL = "conda-forge"
PLATFORMS = {
    ("linux", "x86_64"): "linux-64",
    ("linux", "aarch64"): "linux-aarch64",
    ("darwin", "arm64"): "osx-arm64",
}


def environment(name: str, subdir: str | None = None) -> Path:
    """The prefix that holds an entry of the `conda` or `conda-files` table of pins.toml."""
    subdir = subdir or _this_platform()
    alone = name in pins.table("conda-files")
    wanted = pins.pin("conda-files" if alone else "conda", name)

    def resolve() -> list[str]:
        return _worker("find" if alone else "solve", subdir, wanted).splitlines()

    def fill(folder: Path) -> None:
        process.say(f"fetching {', '.join(wanted)}")
        _worker("install", subdir, packages, folder)

    packages = pins.lock(f"conda-{name}-{subdir}", wanted, resolve)
    return store.install(f"conda-{name}", [subdir, *packages], fill)


def channel() -> str:
    """conda-forge, under the `channel_alias` of the user's conda settings if there is one."""
    alias = os.environ.get("CONDA_CHANNEL_ALIAS")
    files = [os.environ.get("CONDARC", ""), "~/.mambarc", "~/.condarc", "/etc/conda/.condarc"]
    for file in (Path(name).expanduser() for name in files):
        if not alias and file.is_file():
            setting = re.search(r"(?m)^channel_alias:[ \t]*[\"']?([^\s\"']+)", file.read_text())
            alias = setting[1] if setting else None
    return f"{alias.rstrip('/')}/{CHANNEL}" if alias else CHANNEL


def _this_platform() -> str:
    system = (sys.platform, platform.machine())
    if system not in PLATFORMS:
        raise DevError(f"no conda-forge platform is known for {' '.join(system)}")
    return PLATFORMS[system]


def _worker(action: str, subdir: str, packages: list[str], prefix: Path | None = None) -> str:
    request = {
        "action": action,
        "subdir": subdir,
        "packages": packages,
        "prefix": str(prefix),
        "cache": str(DEPS / "cache/conda"),
    }
    # Not an argument: a mirror's address may hold a token, and failed commands are printed.
    env = process.environment() | {"ORTBIND_CONDA_CHANNEL": channel()}
    worker: process.Command = [pip.python("rattler"), "-m", "tools.dev.fetch.conda_worker"]
    return process.output([*worker, json.dumps(request)], env=env)
