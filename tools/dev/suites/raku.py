"""The Raku tests. Arguments name some of them, as in `-- data state`."""

import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.dev import discovery, freshness, models, process, real_models, targets
from tools.dev.fetch import pip
from tools.dev.languages import raku
from tools.dev.paths import BUILD, ROOT
from tools.dev.process import Environment
from tools.dev.suites import Counts, Request, Suite

WITH_KERNELS = ("cpu", "webgpu", "cuda")
# Every other test runs on every target.
ONLY_ON = {"cuda": ("cuda-sim",), "audio": WITH_KERNELS, "load": ("cpu",), "wav": ("cpu",)}


def run(request: Request) -> Counts:
    known = {file.stem: file for file in sorted(raku.DISTRIBUTION.glob("*t/*.rakutest"))}
    chosen = discovery.choose("Raku test", known, request.arguments or known)
    names = [name for name in chosen if request.target_name in ONLY_ON.get(name, targets.ALL)]
    env = request.target.environment()
    raku.extend_for_tests(env)
    if "audio" in names:
        env["ORTBIND_TEST_VAD"] = str(real_models.vad())
        env["ORTBIND_TEST_REFERENCES"] = str(_references())
    if "wav" in names:
        env["ORTBIND_TEST_WAV_FILES"] = str(raku.wav_files())
    with ThreadPoolExecutor(process.jobs()) as pool:
        return sum(pool.map(lambda name: _run_file(known[name], env), names), Counts())


def tap_counts(output: str, status: int) -> Counts:
    """Counts the outermost tests. A file that dies or stops short of its plan adds a failure."""
    passed = len(re.findall(r"(?m)^ok \d+(?!.*# SKIP)", output))
    skipped = len(re.findall(r"(?m)^ok \d+.*# SKIP", output))
    failed = len(re.findall(r"(?m)^not ok \d+", output))
    complete = status == 0 and passed and f"1..{passed + skipped}" in output.splitlines()
    return Counts(passed, failed or (0 if complete else 1), skipped)


def _run_file(file: Path, env: Environment) -> Counts:
    with tempfile.TemporaryDirectory() as scratch:
        env = env | {"ORTBIND_TEST_SCRATCH": scratch}
        result = process.transcript([raku.programs() / "raku", file], env=env)
    counts = tap_counts(result.stdout, result.returncode)
    if counts.failed:
        print(re.sub(r"(?m)^ *(ok \d+|1\.\.\d+|# Subtest).*\n", "", result.stdout).rstrip())
        print(f"exit status {result.returncode}")
    print(f"{file.relative_to(ROOT)}: {counts}", flush=True)
    return counts


def _references() -> Path:
    """What Python makes of the same models and data."""
    folder = BUILD / "raku/references"
    python = pip.python("python")
    classifier = models.build() / "clip_classifier.onnx"
    vad, speech = real_models.vad(), real_models.speech()
    scripts: dict[str, list[Path]] = {
        "vad": [vad, speech],
        "recordings": [classifier, speech, folder],
    }

    def write() -> None:
        for name, arguments in scripts.items():
            output = process.output([python, "-m", f"tests.reference.{name}", *arguments])
            (folder / f"{name}.json").write_text(output)

    sources = freshness.files_under(ROOT / "tests/reference")
    freshness.refresh(folder / "written", [str(python), classifier, vad, speech, *sources], write)
    return folder


SUITE = Suite("the Raku distribution and its audio example", run, targets.ALL, lane="other")
