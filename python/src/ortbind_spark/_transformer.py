"""The wrapper of the Java class `OrtTransformer`, which holds every rule."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from py4j.java_gateway import JavaClass
from pyspark import SparkContext
from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.util import JavaMLReadable, JavaMLReader, JavaMLWritable, JavaMLWriter
from pyspark.ml.wrapper import JavaTransformer
from pyspark.sql import DataFrame

from ortbind_spark._errors import OrtBindError, translated

T = TypeVar("T")

JAVA_CLASS = "dev.ortbind.spark.OrtTransformer"


def _text(value: Any) -> str:
    """An option as Java spells it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def _paths(values: Any) -> list[str]:
    if isinstance(values, (str, os.PathLike)):
        raise TypeError(f"expected a list of paths, not {values!r}")
    return [os.fspath(value) for value in values]


def _mapping(convert: Callable[[Any], T]) -> Callable[[Any], dict[str, T]]:
    def converter(entries: Any) -> dict[str, T]:
        if not isinstance(entries, Mapping):
            raise TypeError(f"expected a dict, not {entries!r}")
        return {TypeConverters.toString(key): convert(value) for key, value in entries.items()}

    return converter


def _param(name: str, doc: str, convert: Callable[[Any], T]) -> Param[T]:
    return Param(Params._dummy(), name, doc, convert)


class OrtTransformer(JavaTransformer, JavaMLReadable["OrtTransformer"], JavaMLWritable):
    """Adds a model's outputs to a DataFrame as columns, alone or as a stage of a `Pipeline`.

    With an ONNX file, each input takes the column of its own name, and each output is added:

        OrtTransformer("fraud.onnx", inputs={"x": "features"}).transform(payments)

    With the folder of an embedding model, the input is `text` and the output is `embedding`:

        OrtTransformer("all-MiniLM-L6-v2", inputs={"text": "review"}).transform(reviews)

    The model is read at its first use. Saving the transformer stores the model's files too.
    """

    _columns = _mapping(TypeConverters.toString)
    _options = _mapping(_text)

    modelPath = _param("modelPath", "an ONNX file, or an embedding model's folder", os.fspath)
    inputs = _param("inputs", "for each input, its column if that has another name", _columns)
    outputs = _param("outputs", "for each output to add, its column", _columns)
    vectorOutputs = _param("vectorOutputs", "the same, for outputs to add as vectors", _columns)
    padding = _param("padding", "for each padded input, the value", _mapping(float))
    batchSize = _param("batchSize", "the most rows in one run", TypeConverters.toInt)
    device = _param("device", "where the model runs", TypeConverters.toString)
    externalData = _param("externalData", "the model's files of weights", _paths)
    customOpLibraries = _param("customOpLibraries", "libraries of operators", _paths)
    config = _param("config", "ONNX Runtime's session config entries", _options)
    providerOptions = _param("providerOptions", "options of the execution provider", _options)
    embeddingOptions = _param("embeddingOptions", "how text is embedded", _options)

    del _columns, _options

    def __init__(
        self,
        modelPath: str | os.PathLike[str] | None = None,
        *,
        inputs: Mapping[str, str] | None = None,
        outputs: Mapping[str, str] | None = None,
        vectorOutputs: Mapping[str, str] | None = None,
        padding: Mapping[str, float] | None = None,
        batchSize: int | None = None,
        device: str | None = None,
        externalData: Sequence[str | os.PathLike[str]] | None = None,
        customOpLibraries: Sequence[str | os.PathLike[str]] | None = None,
        config: Mapping[str, str | int] | None = None,
        providerOptions: Mapping[str, str | int] | None = None,
        embeddingOptions: Mapping[str, str | int | bool] | None = None,
    ) -> None:
        arguments = dict(locals())
        super().__init__()
        _require_jars()
        self._java_obj = self._new_java_obj(JAVA_CLASS, self.uid)
        self.setParams(**{param.name: arguments[param.name] for param in self.params})

    def setParams(self, **params: Any) -> OrtTransformer:
        """Replaces parameters, which are named as in the constructor. None changes nothing."""
        return self._set(**{name: value for name, value in params.items() if value is not None})

    def close(self) -> None:
        """Unloads the model. DataFrames that this or a copy has made can no longer be computed."""
        self._call_java("close")

    def __enter__(self) -> OrtTransformer:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def write(self) -> JavaMLWriter:
        """Returns a writer, which stores the parameters and the model's files."""
        return _Writer(self)

    @classmethod
    def read(cls) -> JavaMLReader[OrtTransformer]:
        """Returns a reader of what Python or Java has saved."""
        _require_jars()
        return _Reader(cls)

    def _transform(self, dataset: DataFrame) -> DataFrame:
        with translated():
            return super()._transform(dataset)

    def _make_java_param_pair(self, param: Param[T], value: T) -> Any:
        converted = param.typeConverter(value)
        java_param = self._java_param(param)
        if not isinstance(converted, dict):
            return java_param.w(java_param.jsonDecode(json.dumps(converted)))
        # PySpark's own conversion would lose the order.
        entries: Any = self._new_java_obj("java.util.LinkedHashMap")
        entries.update(converted)
        return java_param.w(entries)

    def _transfer_params_from_java(self) -> None:
        stage: Any = self._java_obj
        for param in self.params:
            java_param = self._java_param(param)
            if stage.isSet(java_param):
                self.set(param, stage.getOrDefault(java_param))

    def _java_param(self, param: Param[Any]) -> Any:
        stage: Any = self._java_obj
        return stage.getParam(param.name)


class _Writer(JavaMLWriter):
    def save(self, path: str) -> None:
        with translated():
            super().save(path)


class _Reader(JavaMLReader[OrtTransformer]):
    def load(self, path: str) -> OrtTransformer:
        with translated():
            return super().load(path)

    @classmethod
    def _java_loader_class(cls, clazz: object) -> str:
        return JAVA_CLASS


def _require_jars() -> None:
    jvm = SparkContext._jvm
    if SparkContext._active_spark_context is None or jvm is None:
        raise OrtBindError(
            "INVALID_STATE",
            "OrtTransformer needs a running classic SparkSession: start one first. "
            "It does not work over Spark Connect.",
        )
    version = jvm.java.lang.System.getProperty("java.specification.version")
    if float(version) < 21:
        raise OrtBindError(
            "UNSUPPORTED",
            f"ortbind needs JDK 21 or newer, but Spark runs on {version}: set JAVA_HOME",
        )
    for name, jar in {
        "dev.ortbind.OrtBindException": "ortbind",
        JAVA_CLASS: "ortbind-spark",
    }.items():
        if not isinstance(getattr(jvm, name), JavaClass):
            raise OrtBindError(
                "RUNTIME_UNAVAILABLE",
                f"Spark does not have the jar of {jar}: add it with --jars, "
                "or with spark.jars before the first session starts",
            )
