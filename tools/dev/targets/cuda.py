"""A real NVIDIA GPU, with the official GPU jar and NVIDIA's runtime libraries from PyPI."""

import shutil

from tools.dev import onnxruntime, process
from tools.dev.fetch import pip
from tools.dev.process import DevError
from tools.dev.targets import Target


def prepare() -> Target:
    # Asked first, because the libraries are gigabytes.
    gpu = _first_gpu()
    packages = pip.environment("cuda").parent
    return Target(
        name="cuda",
        device="cuda:0",
        description=f"the CUDA provider on {gpu}",
        onnxruntime=onnxruntime.library("onnxruntime-gpu"),
        library_path=sorted(packages.glob("lib/python*/site-packages/nvidia/*/lib")),
    )


def _first_gpu() -> str:
    if not shutil.which("nvidia-smi"):
        raise DevError("no NVIDIA driver: nvidia-smi is not on PATH (cuda-sim needs no GPU)")
    result = process.transcript(["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"])
    if result.returncode != 0 or not result.stdout.strip():
        raise DevError(f"nvidia-smi finds no GPU: {result.stdout.strip()}")
    return result.stdout.splitlines()[0]
