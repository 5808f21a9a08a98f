"""Embeds a Parquet file on Spark, with ortbind and with a UDF on the official binding."""

import json
import os
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tools.dev import cmake, jdk, maven, process, real_models, spark
from tools.dev.benchmarks import EFFORT, Benchmark, Row
from tools.dev.targets import Target


def run(target: Target) -> Iterator[Row]:
    env = target.runtime_environment() | {"ORTBIND_LIBRARY": str(cmake.library())}
    spark.configure(env)
    classpath = os.pathsep.join(map(str, maven.classpath("spark-example")))
    rows, rounds = EFFORT.choose(full=(512, 4), quick=(64, 1))
    with tempfile.TemporaryDirectory() as scratch:
        texts = Path(scratch, "texts.json")
        texts.write_text("\n".join(_texts(rows)), encoding="utf-8")
        program = [*jdk.java(), "-cp", classpath, "dev.ortbind.spark.example.UdfRace"]
        command = [*program, real_models.minilm(), texts, scratch, str(rounds)]
        result = process.transcript(command, env=env, cwd=Path(scratch))
    process.check(result)
    rates = [line.split()[1:] for line in result.stdout.splitlines() if line.startswith("= ")]
    yield Row(
        f"MiniLM on {rows} sentences, Parquet to Parquet, one task",
        "rows/s",
        ours=[float(ours) for ours, _ in rates],
        peer="a UDF on the official binding",
        theirs=[float(theirs) for _, theirs in rates],
    )


def _texts(count: int) -> Iterator[str]:
    """JSON lines. A text is one or two of the examples' sentences, so that lengths vary."""
    sentences = spark.SENTENCES.read_text(encoding="utf-8").splitlines()
    chance = random.Random(1)
    for index in range(count):
        text = " ".join(chance.sample(sentences, chance.randint(1, 2)))
        yield json.dumps({"id": index, "text": text})


BENCHMARK = Benchmark("rows a second on Spark, against a UDF on the official binding", run)
