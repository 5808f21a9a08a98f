"""A user's job. Arguments: linear.onnx, and an embedding model's folder if Spark has its jars."""

import json
import sys

from ortbind_spark import OrtBindError, OrtTransformer
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.feature import VectorAssembler
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
spark.sparkContext.setLogLevel("OFF")
found = {}

rows = spark.sql("select array(1.0, 2.0) x, cast(x'436166e9' as string) c, date'1582-10-10' d")
with OrtTransformer(sys.argv[1]) as linear:
    result = linear.transform(rows.alias("t"))
    found["columns"] = result.selectExpr("y", "hex(t.c)", "string(d)").first()
    found["own column"] = linear.transform(rows).select(rows["c"]).count()
    try:
        linear.transform(spark.range(1))
    except OrtBindError as error:
        found["refusal"] = error.code

pairs = spark.sql("select 1d a, 2d b")
stage = OrtTransformer(sys.argv[1], inputs={"x": "pair"}, vectorOutputs={"y": "scores"})
assembler = VectorAssembler(inputCols=["a", "b"], outputCol="pair")
Pipeline(stages=[assembler, stage]).fit(pairs).save("pipeline")
loaded = PipelineModel.load("pipeline")
found["pipeline"] = loaded.transform(pairs).first().scores.toArray().tolist()
found["inputs"] = loaded.stages[1].getOrDefault("inputs")

try:
    with OrtTransformer(sys.argv[2], inputs={"text": "review"}) as embedder:
        reviews = spark.sql("select 'How do I bake bread?' review")
        found["embedding"] = embedder.transform(reviews).first().embedding
except OrtBindError as error:
    found["embedding"] = str(error)

print("=", json.dumps(found))
