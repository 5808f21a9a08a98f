"""The record of the public API, in api/. It can only grow."""

import heapq
import json
import re
from collections.abc import Callable, Collection
from pathlib import Path

from tools.dev import api_of_command, jdk, maven, process
from tools.dev.fetch import pip
from tools.dev.languages import raku
from tools.dev.paths import ROOT

FOLDER = ROOT / "api"


def of_c() -> set[str]:
    header = ROOT / "include/ortbind/ortbind.h"
    listing = process.output([pip.python("bindgen"), "-m", "tools.bindgen.listing", header])
    return set(listing.splitlines())


def of_cpp(header: Path = ROOT / "include/ortbind/ortbind.hpp") -> set[str]:
    # libclang comes without the headers that belong to a compiler, such as stddef.h.
    builtin = process.output(["cc", "-print-file-name=include"]).strip()
    flags = [f"-I{header.parents[1]}", f"-idirafter{builtin}"]
    listing = process.output([pip.python("libclang"), "-m", "tools.listings.cpp", header, *flags])
    return set(listing.splitlines())


def of_raku(distribution: Path = raku.DISTRIBUTION) -> set[str]:
    meta = json.loads((distribution / "META6.json").read_bytes())
    env = process.environment() | {"RAKULIB": str(distribution)}
    script = ROOT / "tools/listings/raku.raku"
    listing = process.output([raku.programs() / "raku", script, meta["name"]], env=env)
    modules = {f"{name}: module" for name in meta["provides"] if "::Internal" not in name}
    return modules | set(listing.splitlines())


def of_java() -> set[str]:
    maven.classpath(*maven.PUBLISHED)
    files = [
        file
        for module in maven.PUBLISHED
        for file in (maven.JAVA / module / "target/classes").glob("dev/**/*.class")
        if file.parent.name != "internal"
    ]
    return read_javap(
        process.output([jdk.home() / "bin/javap", "-protected", "-constants", *files])
    )


def read_javap(output: str) -> set[str]:
    """A line for each class that users can reach and for each of its members."""
    classes = re.findall(r"^(public .*?(?:class|interface) ([\w.$]+).*?) \{$([^}]*)", output, re.M)
    public = {name for _, name, _ in classes}
    lines = set()
    for declaration, name, members in classes:
        if name.partition("$")[0] in public:
            lines.add(f"{name}: {declaration}")
            lines |= {f"{name}: {each.strip(' ;')}" for each in members.splitlines() if each}
    return lines


RECORDS: dict[str, Callable[[], set[str]]] = {
    "c": of_c,
    "cpp": of_cpp,
    "java": of_java,
    "raku": of_raku,
    "command": api_of_command.read,
}


def problems(record: Path, present: Collection[str]) -> list[str]:
    """What users would lose, and what they could come to rely on without its being recorded."""
    recorded = _read(record)
    gone = [f"removed or changed: {line}" for line in sorted(recorded - set(present))]
    return gone + [f"not yet recorded: {line}" for line in sorted(set(present) - recorded)]


def extend(record: Path, present: Collection[str]) -> None:
    """Adds what is new to a record, and neither drops nor moves a line of it."""
    record.parent.mkdir(exist_ok=True)
    old = record.read_text().splitlines() if record.exists() else []
    lines = heapq.merge(old, sorted(set(present) - set(old)))
    record.write_text("".join(f"{line}\n" for line in lines))


def _read(record: Path) -> set[str]:
    return set(record.read_text().splitlines()) if record.exists() else set()
