"""For `./dev bench pyspark`: OrtTransformer against predict_batch_udf, from Parquet to Parquet.

Arguments: the model's folder, JSON lines with an id and a text, and the number of rounds. For each
round it prints "=", then the rows a second of ortbind and of the UDF at each size of batch.
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from ortbind_spark import OrtTransformer
from pyspark.ml.functions import predict_batch_udf
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import ArrayType, FloatType
from tokenizers import Tokenizer

BATCH_SIZES = (1, 32)
MAX_TOKENS = 512
TOLERANCE = 1e-4


def with_udf(sentences: DataFrame, folder: str, batch_size: int) -> DataFrame:
    def load() -> Callable[[NDArray[Any]], NDArray[np.float32]]:
        tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
        tokenizer.enable_padding()
        tokenizer.enable_truncation(MAX_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(f"{folder}/onnx/model.onnx", options)

        def embed(texts: NDArray[Any]) -> NDArray[np.float32]:
            rows = tokenizer.encode_batch(texts.ravel().tolist())
            ids = np.array([row.ids for row in rows], np.int64)
            mask = np.array([row.attention_mask for row in rows], np.int64)
            feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
            sums = np.einsum("btw,bt->bw", session.run(None, feed)[0], mask.astype(np.float32))
            return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True), np.float32)

        return embed

    udf = predict_batch_udf(load, return_type=ArrayType(FloatType()), batch_size=batch_size)
    return sentences.withColumn("embedding", udf("text"))


def main(folder: str, texts: str, rounds: str) -> None:
    spark = SparkSession.builder.getOrCreate()
    spark.sparkContext.setLogLevel("ERROR")
    spark.read.json(texts).write.parquet("sentences")
    sentences = spark.read.parquet("sentences")
    count = sentences.count()
    sides = [OrtTransformer(folder).transform(sentences)]
    sides += [with_udf(sentences, folder, size) for size in BATCH_SIZES]
    for number in range(-1, int(rounds)):
        rates = [0.0] * len(sides)
        for turn in range(len(sides)):
            side = (number + turn) % len(sides)
            start = time.perf_counter()
            sides[side].write.mode("overwrite").parquet(f"side-{side}")
            rates[side] = count / (time.perf_counter() - start)
        if number >= 0:
            print("=", *rates, flush=True)

    ours, *theirs = (
        np.array([row.embedding for row in spark.read.parquet(f"side-{side}").sort("id").collect()])
        for side in range(len(sides))
    )
    for other in theirs:
        np.testing.assert_allclose(ours, other, atol=TOLERANCE)


if __name__ == "__main__":
    main(*sys.argv[1:])
