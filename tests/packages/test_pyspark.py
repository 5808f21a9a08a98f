"""The wheel and the jars, on the oldest supported PySpark and JDK."""

import json
import shutil
import zipfile

import numpy as np
import pytest

from tests.packages.test_maven import artifact
from tools.dev import jdk, maven, process, spark, text_models
from tools.dev.fetch import pip
from tools.dev.paths import DEPS


def submit(machine, dist, name, jars):
    project = machine.project("pyspark", name)
    (wheel,) = dist.glob("*.whl")
    install = ["install", "--no-deps", "--no-index", "--target", project / "packages", wheel]
    process.run([pip.python("pip"), "-m", "pip", *install], quiet=True)
    jars = [*jars, *(artifact(dist, module, ".jar") for module in ("ortbind", "ortbind-spark"))]
    jars = [shutil.copy(jar, project) for jar in [*jars, maven.artifact("onnxruntime")]]
    output = machine.run(
        *[spark.oldest() / "bin/spark-submit", "--jars", ",".join(jars)],
        *(word for key, value in spark.SETTINGS.items() for word in ("--conf", f"{key}={value}")),
        *["--driver-java-options", "-XX:TieredStopAtLevel=1"],
        *["main.py", machine.folder / "linear.onnx", text_models.embedder()],
        cwd=project,
        JAVA_HOME=jdk.oldest(),
        SPARK_HOME=spark.oldest(),
        SPARK_LOCAL_IP="127.0.0.1",
        PYSPARK_PYTHON=pip.python("pyspark"),
        PYTHONPATH=project / "packages",
        DJL_CACHE_DIR=DEPS / "cache/djl",
    )
    return json.loads(next(line[2:] for line in output.splitlines() if line.startswith("= ")))


@pytest.fixture(scope="session")
def with_three_jars(plain, dist):
    return submit(plain, dist, "tensors", [])


def test_other_columns_keep_their_bytes_and_their_names(with_three_jars):
    assert with_three_jars["columns"] == [[7, 10], "436166E9", "1582-10-10"]
    assert with_three_jars["own column"] == 1


def test_a_pipeline_is_saved_and_loaded(with_three_jars):
    assert with_three_jars["pipeline"] == [7, 10]
    assert with_three_jars["inputs"] == {"x": "pair"}


def test_a_missing_column_or_jar_is_named(with_three_jars):
    assert with_three_jars["refusal"] == "UNKNOWN_NAME"
    assert "needs ortbind-text" in with_three_jars["embedding"]


def test_a_column_of_text_is_embedded(plain, dist):
    found = submit(
        plain, dist, "text", [artifact(dist, "ortbind-text", ".jar"), *spark.text_jars()]
    )
    reference = text_models.embedder_with_reference("all-minilm")["ALL_MINILM_REFERENCE"]
    python = json.loads(reference.read_bytes())
    expected = python["vectors"][python["texts"].index("How do I bake bread?")]
    np.testing.assert_allclose(found["embedding"], expected, atol=1e-4)


def test_the_wheel_has_its_types_and_its_licence(dist):
    with zipfile.ZipFile(next(dist.glob("*.whl"))) as wheel:
        names = wheel.namelist()
    assert "ortbind_spark/py.typed" in names
    assert any(name.endswith("/LICENSE") for name in names)
