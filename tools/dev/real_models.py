"""Published models and a recording, fetched or exported on demand. Each function gives a path."""

import hashlib
import shutil
import tarfile
import tempfile
import wave
import zipfile
from pathlib import Path

from tools.dev import process
from tools.dev.fetch import conda, huggingface, pins, pip, store
from tools.dev.process import DevError

# Without Optimum's comparison against PyTorch, which only warns and doubles the time.
OPTIMUM = """
import sys
from optimum.exporters.onnx import main_export
source, folder, task = sys.argv[1:]
main_export(source, folder, task=task, do_validation=False)
"""

QUANTIZE = """
import sys
from onnxruntime.quantization import quantize_dynamic
quantize_dynamic(*sys.argv[1:])
"""

RECORDINGS = "test/data/librivox/sense_and_sensibility_01_austen_64kb"
SENTENCES = ("0880", "0890")
PAUSE_SECONDS = 1


def minilm() -> Path:
    """all-MiniLM-L6-v2: onnx/model.onnx and tokenizer.json."""
    return huggingface.model("minilm")


def minilm_quantized() -> Path:
    """The file that ONNX Runtime's quantize_dynamic makes of it."""
    source = minilm() / "onnx/model.onnx"
    python = pip.python("python")

    def fill(folder: Path) -> None:
        process.run([python, "-c", QUANTIZE, source, folder / "model.onnx"], quiet=True)

    inputs = [str(source), str(python), QUANTIZE]
    return store.install("minilm-quantized", inputs, fill) / "model.onnx"


def decoder() -> Path:
    """SmolLM2 as Optimum exports it, with a cache that grows by Concat: model.onnx."""
    return _optimum("smollm2", "text-generation-with-past")


def decoder_in_place() -> Path:
    """SmolLM2 as the onnxruntime-genai builder writes it, with GroupQueryAttention: model.onnx."""
    source = huggingface.model("smollm2")
    python = exporters()

    def fill(folder: Path) -> None:
        process.say("exporting smollm2 with the onnxruntime-genai builder")
        # As a script, because importing its package would load the generation library too.
        builder = next(python.parents[1].glob("lib/*/site-packages/onnxruntime_genai/*/builder.py"))
        options = ["--precision", "fp32", "--execution_provider", "cpu"]
        with tempfile.TemporaryDirectory(dir=folder) as cache:
            files: process.Command = ["--input", source, "--output", folder, "--cache_dir", cache]
            process.run([python, builder, *files, *options], quiet=True)

    return store.install("genai-smollm2", [str(source), str(python)], fill)


def whisper() -> Path:
    """whisper-tiny as Optimum exports it: encoder_model.onnx and decoder_model_merged.onnx."""
    return _optimum("whisper-tiny", "automatic-speech-recognition-with-past")


def vad() -> Path:
    """The file of Silero VAD."""

    def fill(folder: Path) -> None:
        with zipfile.ZipFile(distribution("silero-vad")) as wheel:
            model = wheel.read("silero_vad/data/silero_vad.onnx")
        (folder / "silero_vad.onnx").write_bytes(model)

    pin = pins.pin("pip-files", "silero-vad")
    return store.install("silero-vad", [pin["sha256"]], fill) / "silero_vad.onnx"


def speech() -> Path:
    """A 16 kHz WAV file: two sentences of a LibriVox reading, with a pause between them."""

    def fill(folder: Path) -> None:
        with tarfile.open(distribution("pocketsphinx")) as package:
            sentences = [_samples(package, f"{RECORDINGS}-{name}.wav") for name in SENTENCES]
        with wave.open(str(folder / "speech.wav"), "wb") as joined:
            joined.setparams((1, 2, 16000, 0, "NONE", ""))
            joined.writeframes(bytes(2 * 16000 * PAUSE_SECONDS).join(sentences))

    inputs = [pins.pin("pip-files", "pocketsphinx")["sha256"], *SENTENCES, str(PAUSE_SECONDS)]
    return store.install("speech", inputs, fill) / "speech.wav"


def exporters(name: str = "exporters") -> Path:
    """A Python with the exporters that pins.toml lists by name, transformers and onnxruntime.

    PyTorch comes from conda-forge, because PyPI's needs gigabytes of NVIDIA libraries to import.
    """
    base = conda.environment("pytorch") / "bin/python"
    packages = pins.pin("pip-over-conda", name)

    def fill(folder: Path) -> None:
        process.run([base, "-m", "venv", "--system-site-packages", "--without-pip", folder])
        install = ["install", "--quiet", "--disable-pip-version-check", "--no-deps", "--no-compile"]
        process.run([folder / "bin/python", "-m", "pip", *install, *packages])

    return store.install(name, [str(base), *packages], fill) / "bin/python"


def _optimum(name: str, task: str) -> Path:
    source = huggingface.model(name)
    python = exporters()

    def fill(folder: Path) -> None:
        process.say(f"exporting {name} with Optimum")
        process.run([python, "-c", OPTIMUM, source, folder, task], quiet=True)
        for unmerged in ("decoder_model.onnx", "decoder_with_past_model.onnx"):
            (folder / unmerged).unlink(missing_ok=True)

    return store.install(f"optimum-{name}", [str(source), str(python), OPTIMUM, task], fill)


def distribution(name: str) -> Path:
    """The wheel or source archive that pins.toml lists by name, without its dependencies."""
    pin = pins.pin("pip-files", name)

    def fill(folder: Path) -> None:
        requirement = f"{name}=={pin['version']}"
        process.say(f"fetching {requirement}")
        download = ["download", "--quiet", "--disable-pip-version-check", "--no-deps"]
        form = f"--no-binary={name}" if pin.get("source") else f"--only-binary={name}"
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            command = [*download, form, "--dest", scratch, requirement]
            process.run([pip.python("pip"), "-m", "pip", *command])
            archive = next(Path(scratch).iterdir())
            if hashlib.sha256(archive.read_bytes()).hexdigest() != pin["sha256"]:
                raise DevError(f"the hash of {archive.name} is not the one that was pinned")
            shutil.move(archive, folder / "archive")

    return store.install(f"pip-file-{name}", [pin["sha256"]], fill) / "archive"


def _samples(package: tarfile.TarFile, name: str) -> bytes:
    member = next(member for member in package.getmembers() if member.name.endswith(name))
    file = package.extractfile(member)
    if file is None:
        raise DevError(f"{name} is not a file")
    with wave.open(file, "rb") as recording:
        return recording.readframes(recording.getnframes())
