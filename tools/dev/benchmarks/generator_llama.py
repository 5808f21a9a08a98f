"""The generator against llama.cpp's server, with the same weights in float32."""

import http.client
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from tools.dev import process, real_models
from tools.dev.benchmarks import Benchmark, Row, _generation
from tools.dev.benchmarks._race import OURS
from tools.dev.fetch import conda, huggingface, pip, store
from tools.dev.paths import ROOT
from tools.dev.process import DevError
from tools.dev.targets import Target

LLAMA = "llama.cpp's server with 16 slots"
LOOPBACK = "127.0.0.1"
SCRIPT = ROOT / "bench/write_gguf.py"
SETTINGS = ("--parallel", "16", "--ctx-size", "4096", "--threads", "1", "--threads-batch", "1")
START_SECONDS = 120


def run(target: Target) -> Iterator[Row]:
    model = real_models.decoder_in_place() / "model.onnx"
    with _server() as port:
        sides = {OURS: _generation.ours(), LLAMA: _generation.python_side("llama", port=port)}
        yield _generation.gain(
            _generation.LOAD,
            _generation.throughput(target, model, sides),
            LLAMA,
        )


def _weights() -> Path:
    source, python = huggingface.model("smollm2"), pip.python("gguf")

    def fill(folder: Path) -> None:
        process.run([python, SCRIPT, source, folder / "model.gguf"], quiet=True)

    inputs = [str(source), str(python), SCRIPT.read_text()]
    return store.install("gguf-smollm2", inputs, fill) / "model.gguf"


@contextmanager
def _server() -> Iterator[int]:
    """Runs the server, and gives its port once the model is loaded."""
    command: process.Command = [conda.environment("llama-cpp") / "bin/llama-server", *SETTINGS]
    command = [*command, "--model", _weights(), "--offline", "--no-webui"]
    with socket.create_server((LOOPBACK, 0)) as probe:
        port = probe.getsockname()[1]
    # Its matrix library would otherwise take every core.
    env = process.environment() | {"MKL_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    command = [*command, "--host", LOOPBACK, "--port", str(port)]
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(command, env=env, stdout=log, stderr=log) as server,
    ):
        try:
            deadline = time.monotonic() + START_SECONDS
            while not _is_ready(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise DevError(f"llama-server did not start\n{log.read()}")
                time.sleep(0.2)
            yield port
        finally:
            server.kill()


def _is_ready(port: int) -> bool:
    with closing(http.client.HTTPConnection(LOOPBACK, port)) as connection:
        try:
            connection.request("GET", "/health")
            return connection.getresponse().status == http.client.OK
        except ConnectionError:
            return False


BENCHMARK = Benchmark("generating text, against llama.cpp's server", run)
