"""What the tests and the benchmark of Spark share."""

from pathlib import Path

from tools.dev import examples, maven
from tools.dev.fetch import pip
from tools.dev.paths import ROOT
from tools.dev.process import Environment

SENTENCES = ROOT / "java/examples/src/main/resources/dev/ortbind/examples/sentences.txt"
# The part of what spark-submit opens that these programs need.
OPENED = ("java.nio", "sun.nio.ch", "sun.util.calendar")
SETTINGS = {
    "spark.master": "local[1]",
    "spark.ui.enabled": "false",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
}


def oldest() -> Path:
    """The home of the oldest supported Spark, which is PySpark's folder."""
    return next(pip.environment("pyspark").parent.glob("lib/*/site-packages/pyspark"))


def text_jars() -> list[Path]:
    """What ortbind-text needs in order to embed, and Spark does not have."""
    return [jar for jar in maven.classpath("ortbind-text") if "/ai/djl/" in jar.as_posix()]


def configure(env: Environment, *jvm_options: str) -> None:
    """Lets a plain `java` run Spark, on loopback only."""
    examples.configure(env)
    env["SPARK_LOCAL_IP"] = "127.0.0.1"
    options = [
        *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in OPENED),
        *(f"-D{key}={value}" for key, value in SETTINGS.items()),
        *jvm_options,
    ]
    env["JDK_JAVA_OPTIONS"] = " ".join([*options, env.get("JDK_JAVA_OPTIONS", "")]).strip()
