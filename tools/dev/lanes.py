"""Runs lists of jobs side by side. Each list, a lane, has a process and keeps its order."""

import contextlib
import multiprocessing
import os
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, as_completed
from typing import TypeVar

Result = TypeVar("Result")


def run(lanes: Sequence[Sequence[Callable[[], Result]]]) -> list[Result]:
    """The results, lane by lane. A job's output is printed in one piece when the job ends."""
    with contextlib.ExitStack() as stack:
        futures: list[Future[tuple[Result, str]]] = []
        for jobs in lanes:
            # Not threads, since a time limit needs its process's alarm and ends all its children.
            worker = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
            stack.callback(worker.shutdown, cancel_futures=True)
            futures += [worker.submit(_with_output, job) for job in jobs]
        for future in as_completed(futures):
            print(future.result()[1], end="", flush=True)
        return [future.result()[0] for future in futures]


def _with_output(job: Callable[[], Result]) -> tuple[Result, str]:
    """Runs in a lane's process, and collects what it and its children write."""
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as output:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(output.fileno(), stream.fileno())
        try:
            result = job()
        except KeyboardInterrupt:
            # The pool would go on to the jobs that it has already handed over.
            os._exit(1)
        sys.stdout.flush()
        output.seek(0)
        return result, output.read()
