"""The tests of java/ortbind-adapter. Arguments name test classes or methods."""

from tools.dev import maven, onnxruntime, process, surefire, targets
from tools.dev.fetch import pins
from tools.dev.paths import DEPS
from tools.dev.suites import Counts, Request, Suite

# The official jars to run with, by their names in pins.toml.
JARS = {
    "cpu": ("onnxruntime-oldest", "onnxruntime"),
    "webgpu": ("onnxruntime",),
    "cuda-sim": ("onnxruntime-gpu",),
    "cuda": ("onnxruntime-gpu",),
}
# JUnit tags: "jar" needs the library to be the jar's own, and the others name a target.
LEFT_OUT = {
    "cpu": "cuda-sim",
    "webgpu": "cuda-sim,jar",
    "cuda-sim": "cpu",
    "cuda": "cpu,cuda-sim",
}


def run(request: Request) -> Counts:
    return sum((with_jar(request, jar) for jar in JARS[request.target_name]), Counts())


def with_jar(request: Request, jar: str) -> Counts:
    env = request.target.environment()
    library = env.pop("ORTBIND_ONNXRUNTIME")
    version = pins.pin("maven", jar).split(":")[2]
    env["ORTBIND_TEST_OFFICIAL_VERSION"] = version
    env["ORTBIND_CACHE"] = str(DEPS / "cache/ortbind")
    flags = [
        "-Dmaven.test.dependency.excludes=com.microsoft.onnxruntime:onnxruntime",
        f"-Dmaven.test.additionalClasspath={maven.artifact(jar)}",
        f"-DexcludedGroups={LEFT_OUT[request.target_name]}",
    ]
    if request.target_name == "cpu":
        env["ORTBIND_TEST_TOO_OLD_JAR"] = str(maven.artifact("onnxruntime-too-old"))
        env["ORTBIND_TEST_OTHER_LIBRARY"] = str(onnxruntime.library("onnxruntime-faulty"))
    elif request.target_name == "webgpu":
        # No jar has this provider for Linux.
        flags.append(f"-Donnxruntime.native.onnxruntime.path={library}")
    process.say(f"with the official binding {version}")
    return surefire.run("ortbind-adapter", [*flags, *request.arguments], env)


SUITE = Suite("JUnit on the adapter, with the official jars that it supports", run, targets.ALL)
