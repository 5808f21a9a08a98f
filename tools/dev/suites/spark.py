"""The tests of java/ortbind-spark and its example. Arguments name test classes or methods."""

from tools.dev import cmake, examples, maven, onnxruntime, real_models, spark, surefire, targets
from tools.dev.paths import DEPS
from tools.dev.process import Environment
from tools.dev.suites import Counts, Request, Suite

OPERATORS = "ortbind_test_operators"
# By JUnit's tags. Tests without one run on every target.
LEFT_OUT = {
    "cpu": "cuda-sim",
    "webgpu": "cpu,cuda-sim",
    "cuda-sim": "cpu,kernels",
    "cuda": "cpu,cuda-sim",
}


def environment(request: Request) -> Environment:
    env = request.target.environment()
    # These JVMs are short-lived, so the optimising compiler only costs time.
    spark.configure(env, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
    if request.target_name == "cpu":
        library = f"lib/lib{OPERATORS}{onnxruntime.LIBRARY_SUFFIX}"
        env["ORTBIND_TEST_OPERATORS"] = str(cmake.build(OPERATORS, parts=["tests"]) / library)
        env["ORTBIND_TEST_OFFICIAL_JAR"] = str(maven.artifact("onnxruntime"))
        env["ORTBIND_CACHE"] = str(DEPS / "cache/ortbind")
    return env


def run(request: Request) -> Counts:
    env = environment(request)
    on_cpu = request.target_name == "cpu"
    if request.arguments == ["EmbedParquetTest"]:
        return _example(env)
    flags = [f"-DexcludedGroups={LEFT_OUT[request.target_name]}", *request.arguments]
    counts = surefire.run("ortbind-spark", flags, env)
    return counts + _example(env) if on_cpu and not request.arguments else counts


def _example(env: Environment) -> Counts:
    minilm = real_models.minilm()
    reference = examples.reference("embeddings", minilm, spark.SENTENCES)
    files = {"ORTBIND_TEST_MINILM": str(minilm), "ORTBIND_TEST_MINILM_REFERENCE": str(reference)}
    return surefire.run("spark-example", [], env | files)


SUITE = Suite("JUnit on Spark, in one process and on a cluster on loopback", run, targets.ALL)
