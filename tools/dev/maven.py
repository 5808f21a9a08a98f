"""Runs Maven on the right JDK, with the user's settings and a repository in .deps."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from tools.dev import freshness, jdk, process
from tools.dev.fetch import pins, store
from tools.dev.paths import BUILD, DEPS, ROOT
from tools.dev.process import DevError, Environment

JAVA = ROOT / "java"
PUBLISHED = (
    "ortbind",
    "ortbind-adapter",
    "ortbind-text",
    "ortbind-langchain4j",
    "ortbind-spring-ai",
    "ortbind-spark",
)
REPOSITORY = DEPS / "maven"
# Maven's own runs are short, so the optimising compiler only costs time.
JVM_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC --enable-native-access=ALL-UNNAMED"


def attempt(
    *arguments: str | Path, env: Environment | None = None, cwd: Path = JAVA
) -> subprocess.CompletedProcess[str]:
    """Runs Maven and returns its status and output. It goes online only for what it lacks."""
    if not shutil.which("mvn"):
        raise DevError("needs Maven: there is no mvn on PATH")
    env = dict(env or process.environment())
    env["JAVA_HOME"] = str(jdk.home())
    env["MAVEN_OPTS"] = f"{JVM_OPTIONS} {env.get('MAVEN_OPTS', '')}"
    command = ["mvn", "--batch-mode", "--strict-checksums", f"-Dmaven.repo.local={REPOSITORY}"]
    result = process.transcript([*command, "--offline", *arguments], env=env, cwd=cwd)
    if result.returncode != 0 and re.search("offline mode|currently offline", result.stdout):
        process.say("fetching Maven artifacts")
        online = [*command, "--no-transfer-progress", *arguments]
        result = process.transcript(online, env=env, cwd=cwd)
    return result


def run(*arguments: str | Path, env: Environment | None = None, cwd: Path = JAVA) -> None:
    """Runs Maven goals that must succeed; their output is shown only if they do not."""
    process.check(attempt("--quiet", *arguments, env=env, cwd=cwd))


def problems(output: str) -> str:
    """Maven's output without its progress. `--quiet` would drop the compiler's warnings too."""
    noise = re.compile(r"\[INFO\]|WARNING: .*(Unsafe|maintainers)")
    # What follows the first help link is advice on Maven's flags.
    lines = re.sub(r"\x1b\[0m", "", output).partition("[ERROR] -> [Help 1]")[0].splitlines()
    return "\n".join(line for line in lines if line.strip() and not noise.match(line))


def artifact(name: str) -> Path:
    """The file of an artifact that pins.toml lists by name, without its dependencies."""
    coordinates = pins.pin("maven", name)

    def fill(folder: Path) -> None:
        goal = f"{pins.pin('maven', 'dependency-plugin')}:copy"
        run(goal, f"-Dartifact={coordinates}", f"-DoutputDirectory={folder}/artifact", cwd=folder)

    folder = store.install(f"maven-{name}", [coordinates], fill)
    return next((folder / "artifact").iterdir())


def modules() -> list[str]:
    """The folders of java/ that are Maven modules."""
    return sorted(pom.parent.name for pom in JAVA.glob("*/pom.xml"))


def classpath(*names: str) -> list[Path]:
    """Compiles some modules of java/ and returns their classes and run-time dependencies."""
    listings = [JAVA / name / "target/runtime.classpath" for name in names]
    stamp = BUILD / "stamps" / f"java-{'+'.join(names)}"

    def compile_modules() -> None:
        process.say(f"compiling {', '.join(names)}")
        with freshness.locked(BUILD / "maven"):
            run(
                f"--projects={','.join(names)}",
                "--also-make",
                "compile",
                f"{pins.pin('maven', 'dependency-plugin')}:build-classpath",
                "-DincludeScope=runtime",
                "-Dmdep.outputFile=target/runtime.classpath",
            )

    if not all(listing.exists() for listing in listings):
        stamp.unlink(missing_ok=True)
    freshness.refresh(stamp, [str(jdk.home()), *freshness.files_under(JAVA)], compile_modules)
    entries = [JAVA / name / "target/classes" for name in names]
    for listing in listings:
        entries += [Path(entry) for entry in listing.read_text().split(os.pathsep) if entry]
    return list(dict.fromkeys(entries))
