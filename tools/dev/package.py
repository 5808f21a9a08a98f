"""`./dev package`: builds what a release consists of."""

import argparse
import hashlib
from collections.abc import Sequence
from pathlib import Path

from tools.dev import discovery, freshness, maven
from tools.dev.packaging import java, native, platforms, python, raku
from tools.dev.paths import BUILD, DIST

KINDS = ("native", "maven", "python", "raku")


def main(arguments: Sequence[str]) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    kinds = discovery.choose("package", dict.fromkeys(KINDS), options.kinds or KINDS)
    if options.install and "maven" not in kinds:
        parser.error("--install is for the maven package")
    names = [platforms.host().name if name == "host" else name for name in options.platform]
    chosen = [each for name, each in platforms.PLATFORMS.items() if name in names or not names]
    wanted = {"ortbind", *options.module}
    if wanted & {"ortbind-langchain4j", "ortbind-spring-ai"}:
        wanted.add("ortbind-text")
    modules = [name for name in maven.PUBLISHED if name in wanted]
    output = options.output.resolve()
    output.mkdir(parents=True, exist_ok=True)

    with freshness.locked(BUILD / "package"):
        if "native" in kinds:
            for platform in chosen:
                print(native.archive(platform, output))
        if "raku" in kinds:
            print(raku.archive(chosen, output))
        if "python" in kinds:
            print(python.wheel(output))
        if "maven" in kinds:
            folder = java.repository(chosen, modules if options.module else maven.PUBLISHED, output)
            print(folder)
            if options.install:
                java.install(folder)
    _write_checksums(output)
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="./dev package", description="Builds the packages.")
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=f"just {', '.join(KINDS)}")
    parser.add_argument(
        "--platform",
        action="append",
        default=[],
        choices=["host", *platforms.PLATFORMS],
        help="build the core just for this platform; may be repeated",
    )
    parser.add_argument(
        "--module",
        action="append",
        default=[],
        choices=maven.PUBLISHED,
        help="package just this Maven module, and those that it needs; may be repeated",
    )
    parser.add_argument(
        "--install", action="store_true", help="install the jars into the local Maven repository"
    )
    parser.add_argument("--output", type=Path, default=DIST, metavar="DIR", help="default: dist")
    return parser


def _write_checksums(folder: Path) -> None:
    archives = sorted([*folder.glob("*.tar.gz"), *folder.glob("*.zip"), *folder.glob("*.whl")])
    lines = [f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in archives]
    if lines:
        (folder / "SHA256SUMS").write_text("".join(lines))
