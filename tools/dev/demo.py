"""`./dev demo`: builds and runs one of the Java examples, fetching its model."""

import argparse
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tools.dev import cmake, examples, jdk, maven, process, real_models, targets
from tools.dev.process import DevError, Environment


@dataclass(frozen=True)
class Example:
    main_class: str
    model: Callable[[], Path]
    # The file to work on when the user names none, unless the program has its own.
    sample: Callable[[], Path] | None = None


EXAMPLES = {
    "search": Example("SemanticSearch", real_models.minilm),
    # Not the export that works in place, whose float32 attention CUDA would leave to the CPU.
    "generate": Example("GenerateText", real_models.decoder),
    "vad": Example("DetectSpeech", real_models.vad, real_models.speech),
    "transcribe": Example("Transcribe", real_models.whisper, real_models.speech),
}


def main(arguments: Sequence[str]) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    flags = [f"--device={options.device}"]
    for option, owner in (("query", "search"), ("tokens", "generate")):
        if (value := getattr(options, option)) is not None:
            if options.example != owner:
                parser.error(f"--{option} is for --example {owner}")
            flags.append(f"--{option}={value}")

    example = EXAMPLES[options.example]
    java = jdk.java()
    env = _runtime(options.device)
    examples.configure(env)
    env["ORTBIND_LIBRARY"] = str(cmake.library())
    env["CLASSPATH"] = os.pathsep.join(map(str, maven.classpath("examples")))
    flags.append(f"--model={options.model or example.model()}")
    if options.input is not None:
        flags += ["--", options.input]
    elif example.sample:
        flags.append(str(example.sample()))
    command = [*java, f"dev.ortbind.examples.{example.main_class}", *flags]
    return process.attempt(command, env=env, cwd=Path.cwd()).returncode


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="./dev demo",
        description="Runs a real model from Java. By default it finds the lines of a text that are "
        "nearest in meaning to a query.",
    )
    parser.add_argument(
        "input",
        nargs="?",
        help="your own text file (search), question (generate) or WAV file (vad, transcribe)",
    )
    parser.add_argument("--device", default="auto", help="auto, cpu, cuda, cuda:1, webgpu, ...")
    parser.add_argument("--example", choices=EXAMPLES, default="search")
    parser.add_argument("--query", help="what to search for")
    parser.add_argument("--tokens", type=int, help="the most tokens to generate")
    parser.add_argument("--model", help="your own copy of the example's model")
    return parser


def _runtime(device: str) -> Environment:
    """An environment with the user's own ONNX Runtime, or else with one that has the device."""
    if os.environ.get("ORTBIND_ONNXRUNTIME"):
        return process.environment()
    provider = device.partition(":")[0]
    if provider == "auto":
        try:
            return targets.prepare("cuda").runtime_environment()
        except DevError as reason:
            process.say(f"using the CPU build of ONNX Runtime: {reason}")
    target = targets.prepare({"cuda": "cuda", "webgpu": "webgpu"}.get(provider, "cpu"))
    if target.name != "cpu":
        process.say(f"{device} is {target.description}")
    return target.runtime_environment()
