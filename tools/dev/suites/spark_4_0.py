"""The tests of java/ortbind-spark on the oldest supported Spark and JDK.

The classes are those that were compiled against the newest Spark, as in the released jar. They
use Spark's internals, which may differ. Arguments go to JUnit's console launcher.
"""

import os
import tempfile
from pathlib import Path

from tools.dev import freshness, jdk, maven, process, spark, surefire
from tools.dev.paths import BUILD
from tools.dev.suites import Counts, Request, Suite, junit_counts
from tools.dev.suites.spark import LEFT_OUT, environment

MODULES = ("ortbind", "ortbind-text", "ortbind-spark")
SKIPPED = [f"-D{surefire.SKIP_FLAGS[module]}=true" for module in MODULES[:-1]]


def run(request: Request) -> Counts:
    env = environment(request)
    module = maven.JAVA / "ortbind-spark"
    with freshness.locked(BUILD / "maven"):
        maven.run("--projects=ortbind-spark", "--also-make", "test-compile", *SKIPPED)
    classpath = [
        maven.artifact("junit-console"),
        maven.artifact("assertj"),
        module / "target/test-classes",
        *(maven.JAVA / name / "target/classes" for name in MODULES),
        spark.oldest() / "jars/*",
        *spark.text_jars(),
    ]
    with tempfile.TemporaryDirectory() as scratch:
        command: process.Command = [
            jdk.oldest() / "bin/java",
            "--enable-native-access=ALL-UNNAMED",
            *["-cp", os.pathsep.join(map(str, classpath))],
            *["org.junit.platform.console.ConsoleLauncher", "execute", "--disable-banner"],
            *[
                "--details=summary",
                f"--reports-dir={scratch}",
                "--select-package=dev.ortbind.spark",
            ],
            # It starts its executors from Maven's folders.
            "--exclude-classname=.*ClusterTest",
            *(f"--exclude-tag={tag}" for tag in LEFT_OUT[request.target_name].split(",")),
            *request.arguments,
        ]
        result = process.transcript(command, env=env, cwd=Path(scratch))
        if result.returncode != 0:
            print(result.stdout)
        return junit_counts(Path(scratch).glob("TEST-*.xml"), result.returncode)


SUITE = Suite("JUnit on Spark 4.0 and JDK 21", run, ["cpu"])
