"""ortbind's Java exceptions as Python's."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from py4j.protocol import Py4JJavaError


class OrtBindError(Exception):
    """A model, a setting or a schema was refused. Failures inside a job are Spark's own errors."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        #: The name of an `OrtBindException.Code`, such as `UNKNOWN_NAME`.
        self.code = code

    def __str__(self) -> str:
        return str(self.args[1])


@contextmanager
def translated() -> Iterator[None]:
    """Raises an `OrtBindException` as an `OrtBindError`, without its page of Java frames."""
    try:
        yield
    except Py4JJavaError as error:
        thrown = error.java_exception
        if thrown.getClass().getName() != "dev.ortbind.OrtBindException":
            raise
        raise OrtBindError(thrown.code().name(), thrown.getMessage()) from None
