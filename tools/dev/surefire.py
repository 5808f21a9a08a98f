"""Runs the JUnit tests of one Maven module."""

import shutil
from collections.abc import Sequence

from tools.dev import freshness, maven
from tools.dev.paths import BUILD
from tools.dev.process import Environment
from tools.dev.suites import Counts, junit_counts

# For each module that others depend on, the property that leaves out its own tests.
SKIP_FLAGS = {
    "ortbind": "ortbind.skipTests",
    "ortbind-spark": "spark.skipTests",
    "ortbind-text": "text.skipTests",
}


def run(module: str, arguments: Sequence[str], env: Environment) -> Counts:
    """Arguments are Maven's own (-Dkey=value), or name tests: `PoolTest`, `'Tensor*#wrap*'`."""
    flags = [word for word in arguments if word.startswith("-")]
    if names := [word for word in arguments if not word.startswith("-")]:
        flags += [f"-Dtest={','.join(names)}", "-Dsurefire.failIfNoSpecifiedTests=false"]
    reports = maven.JAVA / module / "target/surefire-reports"
    with freshness.locked(BUILD / "maven"):
        shutil.rmtree(reports, ignore_errors=True)
        selection = [f"--projects={module}", "--also-make"]
        selection += [f"-D{flag}=true" for name, flag in SKIP_FLAGS.items() if name != module]
        result = maven.attempt(*selection, *flags, "test", env=env)
        if result.returncode != 0:
            print(maven.problems(result.stdout))
        return junit_counts(reports.glob("TEST-*.xml"), result.returncode)
