"""The Raku distribution, installed by zef from the archive and from a git URL."""

import shutil
import struct
from pathlib import Path

import numpy as np
import pytest
from onnxruntime import InferenceSession

from tools.dev import cmake, models, onnxruntime
from tools.dev.languages import raku
from tools.dev.packaging import files
from tools.dev.paths import DEPS, ROOT

# The distribution depends on nothing, so zef has no reason to ask an ecosystem.
OFFLINE = ["--/depends", "--/build-depends", "--/test-depends", "--/fez", "--/rea"]
# Zef compiles itself into the home folder, which takes most of a minute, so that is kept.
HOME = DEPS / "cache/zef-home"


def install(machine, name, source, **more):
    """Returns the command that runs a script of the sample project, and its variables."""
    programs = raku.programs()
    modules = f"inst#{machine.folder / name}"
    HOME.mkdir(parents=True, exist_ok=True)
    shutil.rmtree(HOME / ".zef", ignore_errors=True)
    variables = {"HOME": HOME, "PATH": f"{programs}:{machine.env['PATH']}"}
    machine.run(
        programs / "zef", "install", *OFFLINE, f"--to={modules}", source, **variables, **more
    )
    shutil.rmtree(HOME / ".zef", ignore_errors=True)
    variables["ORTBIND_ONNXRUNTIME"] = machine.onnxruntime
    project = machine.project("raku", f"scripts for {name}")
    return lambda script: [programs / "raku", "-I", modules, project / script], variables


@pytest.fixture(scope="session")
def from_archive(awkward, dist):
    name = f"ONNXRuntime-{files.version()}"
    awkward.run("tar", "-xzf", dist / f"{name}.tar.gz")
    installed = install(awkward, "raku modules", f"./{name}")
    shutil.rmtree(awkward.folder / name)
    return installed


@pytest.fixture(scope="session")
def from_git(awkward, git_url):
    """Zef takes no file: URL, so git is told that another URL stands for the local repository."""
    url = "https://localhost/ortbind.git"
    temporary = awkward.folder / "zef's files"
    temporary.mkdir()
    installed = install(
        awkward,
        "raku modules from git",
        url,
        GIT_ALLOW_PROTOCOL="file",
        GIT_CONFIG_COUNT=1,
        GIT_CONFIG_KEY_0=f"url.{git_url}.insteadOf",
        GIT_CONFIG_VALUE_0=url,
        TMPDIR=temporary,
        ORTBIND_ONNXRUNTIME_INCLUDE_DIR=onnxruntime.headers(),
        # Zef builds in the home folder, under a name that changes with each commit.
        CMAKE_CXX_COMPILER_LAUNCHER=cmake.ccache().replace(f"base_dir={ROOT}", f"base_dir={HOME}"),
    )
    shutil.rmtree(temporary)
    return installed


@pytest.fixture(params=["from_archive", "from_git"])
def installation(request):
    return request.getfixturevalue(request.param)


def test_a_script_runs_a_model_after_zef_install(awkward, installation):
    script, variables = installation
    awkward.runs_the_model(*script("main.raku"), **variables)


def test_a_script_scores_a_recording(awkward, installation):
    script, variables = installation
    model = shutil.copy(models.build() / "clip_classifier.onnx", awkward.folder)
    recording = Path(shutil.copy(raku.wav_files() / "WAV-ULAW-2.wav", awkward.folder))
    samples = np.fromfile(raku.wav_files() / "WAV-ULAW-2.f32", "<f4")
    (expected,) = InferenceSession(model).run(None, {"samples": samples[None]})
    scores = awkward.run(*script("audio.raku"), recording.name, **variables).split()
    np.testing.assert_allclose(np.float32(scores), expected[0], rtol=1e-5)


def test_a_script_refuses_oversized_recordings_in_little_memory(awkward, installation):
    script, variables = installation
    header = (raku.wav_files() / "WAV-PCM_16-1.wav").read_bytes()[:40]
    for length, size, cause in [(0, 2**33, "the limit is 3600"), (2**30, 100, "truncated")]:
        with (awkward.folder / "long.wav").open("wb") as file:
            file.write(header + struct.pack("<I", length))
            file.truncate(size)
        assert cause in awkward.fail(
            *awkward.LIMITED, *script("audio.raku"), "long.wav", **variables
        )
