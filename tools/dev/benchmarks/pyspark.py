"""Embeds a Parquet file on PySpark, with ortbind and with predict_batch_udf."""

import json
import os
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tools.dev import cmake, examples, jdk, maven, process, real_models, spark
from tools.dev.benchmarks import EFFORT, Benchmark, Row, _texts
from tools.dev.fetch import pip
from tools.dev.paths import ROOT
from tools.dev.targets import Target

# By the sizes of batch in bench/pyspark_race.py.
PEERS = ("predict_batch_udf, a row a run", "predict_batch_udf, in batches of 32")


def run(target: Target) -> Iterator[Row]:
    env = target.runtime_environment() | {
        "ORTBIND_LIBRARY": str(cmake.library()),
        "JAVA_HOME": str(jdk.oldest()),
        "SPARK_HOME": str(spark.oldest()),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "PYSPARK_PYTHON": str(pip.python("pyspark")),
        "PYTHONPATH": str(ROOT / "python/src"),
    }
    examples.configure(env)
    ours = [entry for entry in maven.classpath("ortbind-spark") if entry.is_dir()]
    classpath = os.pathsep.join(map(str, [*ours, *spark.text_jars()]))
    settings = spark.SETTINGS | {"spark.driver.extraClassPath": classpath}
    count, rounds = EFFORT.choose(full=(512, 4), quick=(32, 1))
    with tempfile.TemporaryDirectory() as scratch:
        texts = Path(scratch, "texts.json")
        rows = ({"id": index, "text": text} for index, text in enumerate(_texts.sentences(count)))
        texts.write_text("\n".join(map(json.dumps, rows)))
        command: process.Command = [
            spark.oldest() / "bin/spark-submit",
            *(word for key, value in settings.items() for word in ("--conf", f"{key}={value}")),
            *[ROOT / "bench/pyspark_race.py", real_models.minilm(), texts],
            str(rounds),
        ]
        result = process.transcript(command, env=env, cwd=Path(scratch))
    process.check(result)
    lines = [line.split()[1:] for line in result.stdout.splitlines() if line.startswith("= ")]
    rates, *theirs = ([float(rate) for rate in side] for side in zip(*lines, strict=True))
    work = f"MiniLM on {count} sentences of mixed length, Parquet to Parquet, one task"
    best = max(theirs, key=statistics.median)
    for peer, samples in zip(PEERS, theirs, strict=True):
        yield Row(work, "rows/s", rates, peer, samples, at_least=1.3 if samples is best else None)


BENCHMARK = Benchmark("rows a second on PySpark, against predict_batch_udf", run)
