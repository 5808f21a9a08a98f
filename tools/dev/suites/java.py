"""The tests of the main Java module. Arguments name test classes or methods."""

from tools.dev import cmake, maven, onnxruntime, surefire, targets
from tools.dev.suites import Counts, Request, Suite

OPERATORS = "ortbind_test_operators"


def run(request: Request) -> Counts:
    env = request.target.environment()
    libraries = cmake.build(OPERATORS, parts=["tests"]) / "lib"
    env["ORTBIND_TEST_OPERATORS"] = str(libraries / f"lib{OPERATORS}{onnxruntime.LIBRARY_SUFFIX}")
    jar = "onnxruntime-gpu" if request.target.device.startswith("cuda") else "onnxruntime"
    env["ORTBIND_TEST_OFFICIAL_JAR"] = str(maven.artifact(jar))
    return surefire.run("ortbind", request.arguments, env)


SUITE = Suite("JUnit on the Java module", run, targets.ALL)
