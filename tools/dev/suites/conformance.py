"""The ONNX backend test data through the Java binding. An argument is a pattern of case names."""

import os

from tools.dev import conformance, jdk, maven
from tools.dev.process import Command
from tools.dev.suites import Counts, Request, Suite

RUNNER = maven.JAVA / "ortbind/src/test/java/dev/ortbind/conformance/Runner.java"


def run(request: Request) -> Counts:
    classpath = os.pathsep.join(map(str, maven.classpath("ortbind")))
    runner: Command = [*jdk.java(), "-XX:TieredStopAtLevel=1", "-cp", classpath, RUNNER]
    usual = None if request.target_name == "cpu" else conformance.SAMPLE
    return conformance.run(
        runner, request.target.environment(), "|".join(request.arguments) or usual
    )


SUITE = Suite("ONNX's backend test data through Java", run, ("cpu", "webgpu", "cuda"))
