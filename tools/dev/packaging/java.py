"""The Maven artifacts, laid out as a repository."""

import hashlib
import shutil
import zipfile
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from tools.dev import freshness, jdk, maven, process
from tools.dev.fetch import pins
from tools.dev.packaging import files, native
from tools.dev.packaging.platforms import Platform
from tools.dev.paths import BUILD
from tools.dev.process import DevError

PARENT = "ortbind-parent"
# A copy, so that no core or release class is left in the folders that development runs from.
STAGE = BUILD / "package/java"
LARGEST_JAR_WITH_ONE_CORE = 1_000_000


def repository(platforms: Sequence[Platform], modules: Sequence[str], output: Path) -> Path:
    """Writes the parent and some modules, with checksums, under `output`/maven."""
    pom = maven.JAVA / "pom.xml"
    files.require_version(pom, ElementTree.parse(pom).findtext("{*}version"))
    inputs: list[str | Path] = [str(jdk.home()), *modules, Path(__file__)]
    inputs += [*map(native.core, platforms), *freshness.files_under(maven.JAVA)]
    freshness.refresh(BUILD / "stamps/package-java", inputs, lambda: _build(platforms, modules))

    folder = output / "maven"
    shutil.rmtree(folder, ignore_errors=True)
    _add(STAGE / "pom.xml", _file(folder, PARENT, ".pom"))
    for module in modules:
        _add(STAGE / module / "pom.xml", _file(folder, module, ".pom"))
        for ending in (".jar", "-sources.jar", "-javadoc.jar"):
            target = _file(folder, module, ending)
            _add(STAGE / module / "target" / target.name, target)
    check_size(_file(folder, "ortbind", ".jar"), platforms)
    return folder


def check_size(jar: Path, platforms: Sequence[Platform]) -> None:
    """Refuses a jar that would be too large even with only its largest core."""
    with zipfile.ZipFile(jar) as archive:
        cores = [
            archive.getinfo(f"dev/ortbind/native/{platform.name}/{platform.library}").compress_size
            for platform in platforms
        ]
    size = jar.stat().st_size - sum(cores) + max(cores)
    if size >= LARGEST_JAR_WITH_ONE_CORE:
        raise DevError(f"{jar.name} has {size:,} bytes with one core; it must stay under 1 MB")
    process.say(f"{jar.name} has {size:,} bytes with one core")


def install(folder: Path) -> None:
    """Installs such a repository into the user's local one, wherever their settings put it."""
    goal = f"{pins.pin('maven', 'install-plugin')}:install-file"
    for artifact in sorted(each.name for each in (folder / "dev/ortbind").iterdir()):
        pom = _file(folder, artifact, ".pom")
        parts = {"file": pom}
        if artifact != PARENT:
            parts = {
                "file": _file(folder, artifact, ".jar"),
                "sources": _file(folder, artifact, "-sources.jar"),
                "javadoc": _file(folder, artifact, "-javadoc.jar"),
            }
        process.say(f"installing dev.ortbind:{artifact}:{files.version()}")
        settings = [f"-D{key}={path}" for key, path in {"pomFile": pom, **parts}.items()]
        process.run(["mvn", "--batch-mode", goal, *settings], cwd=folder, quiet=True)


def _build(platforms: Sequence[Platform], modules: Sequence[str]) -> None:
    process.say(f"packaging {', '.join(modules)}")
    files.copy_sources(maven.JAVA, STAGE)
    for module in modules:
        files.place(files.LICENSE, STAGE / module / "src/main/resources/META-INF/LICENSE")
    native.place_cores(platforms, STAGE / "ortbind/src/main/resources/dev/ortbind/native")
    maven.run(
        f"--projects={','.join(modules)}",
        "--also-make",
        "--activate-profiles=release",
        "-Dmaven.test.skip=true",
        "-Dmaven.source.excludeResources=true",
        f"-Dproject.build.outputTimestamp={files.TIME}",
        "package",
        cwd=STAGE,
    )


def _file(folder: Path, artifact: str, ending: str) -> Path:
    version = files.version()
    return folder / "dev/ortbind" / artifact / version / f"{artifact}-{version}{ending}"


def _add(source: Path, target: Path) -> None:
    files.place(source, target)
    for algorithm in ("md5", "sha1", "sha256"):
        digest = hashlib.new(algorithm, target.read_bytes(), usedforsecurity=False)
        target.with_name(f"{target.name}.{algorithm}").write_text(digest.hexdigest())
