"""Checks that compiled Java links on the oldest supported JDK.

javac cannot: with `--release 21` it refuses the FFM API, which is a preview there.
"""

import os
from collections.abc import Sequence
from pathlib import Path

from tools.dev import jdk, maven, process

PROGRAM = Path(__file__).with_name("OldestJdk.java")
# The one class that may call what only newer JDKs have.
EXEMPT = "dev/ortbind/internal/Jdk.class"


def check(files: Sequence[Path]) -> bool:
    modules = sorted({file.relative_to(maven.JAVA).parts[0] for file in files})
    maven.classpath(*modules)
    folders = [maven.JAVA / module / "target/classes" for module in {"ortbind", *modules}]
    return links(folders)


def links(folders: Sequence[Path]) -> bool:
    """Whether all classes in some folders do. It prints what is missing."""
    classes = [
        file
        for folder in folders
        for file in sorted(folder.rglob("*.class"))
        if file != folder / EXEMPT
    ]
    java: process.Command = [jdk.oldest() / "bin/java", "-XX:TieredStopAtLevel=1"]
    classpath = os.pathsep.join(map(str, folders))
    return process.attempt([*java, "-cp", classpath, PROGRAM, *classes]).returncode == 0
