"""PySpark finds the class of a saved pipeline's stage under the name of its Java class."""

from ortbind_spark import OrtTransformer

__all__ = ["OrtTransformer"]
