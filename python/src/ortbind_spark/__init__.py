"""ONNX models and text embeddings on PySpark DataFrames.

The model runs in the executors' JVMs, so no row passes through Python. Spark needs the jars of
`ortbind`, `ortbind-spark` and ONNX Runtime.
"""

from ortbind_spark._errors import OrtBindError
from ortbind_spark._transformer import OrtTransformer

__all__ = ["OrtBindError", "OrtTransformer"]
