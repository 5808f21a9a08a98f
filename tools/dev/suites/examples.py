"""The Java examples on real models. Arguments name test classes or methods."""

from pathlib import Path

from tools.dev import examples, onnxruntime, process, real_models, targets
from tools.dev.fetch import pins
from tools.dev.paths import ROOT
from tools.dev.suites import Counts, Request, Suite

SENTENCES = ROOT / "java/examples/src/main/resources/dev/ortbind/examples/sentences.txt"


def run(request: Request) -> Counts:
    if request.target_name == "cuda-sim":
        return examples.test(request, "PinnedPipelineTest", {})
    counts = examples.test(request, "*Test,!TranscribeTest", _files())
    if request.target_name == "cpu" and not request.arguments:
        wheel = onnxruntime.wheel_library("onnxruntime-newest")
        counts += _demo(pins.pin("maven", "onnxruntime").split(":")[2])
        counts += _demo(pins.pin("pip", "onnxruntime-newest")[0].split("==")[1], wheel.parent)
    return counts


def _files() -> dict[str, Path]:
    minilm, decoder = real_models.minilm(), real_models.decoder()
    vad, speech = real_models.vad(), real_models.speech()
    return {
        "MINILM": minilm,
        "MINILM_QUANTIZED": real_models.minilm_quantized(),
        "MINILM_REFERENCE": examples.reference("embeddings", minilm, SENTENCES),
        "DECODER": decoder,
        "DECODER_IN_PLACE": real_models.decoder_in_place(),
        "DECODER_REFERENCE": examples.reference("generation", decoder),
        "VAD": vad,
        "SPEECH": speech,
        "VAD_REFERENCE": examples.reference("vad", vad, speech),
    }


def _demo(version: str, runtime: Path | None = None) -> Counts:
    """The command itself, as a new user runs it, with or without an ONNX Runtime of their own."""
    env = process.environment() | {"ORTBIND_ONNXRUNTIME": str(runtime or "")}
    result = process.transcript([ROOT / "dev", "demo", "--device", "cpu"], env=env)
    best = result.stdout.partition("Nearest to")[2].splitlines()[1:2]
    found = result.returncode == 0 and best and "graphics card" in best[0]
    if found and f"ONNX Runtime {version}" in result.stdout:
        return Counts(passed=1)
    print(f"./dev demo on {version} did not find the sentence on graphics cards:\n{result.stdout}")
    return Counts(failed=1)


SUITE = Suite("the Java examples on real models, against Python", run, targets.ALL, minutes=120)
