"""Programs that were compiled against an earlier release run unchanged on today's packages.

The release is taken out of git history, and so are the programs: they are its own tests.
"""

import os
import shutil
import subprocess
import zipfile

import pytest

from tests.packages.test_maven import artifact
from tests.packages.test_native import ARCHIVE
from tools.dev import maven, models
from tools.dev.packaging import files
from tools.dev.paths import ROOT

COMMITS = {"1.0.0": "cab13f2"}


@pytest.fixture(scope="module", params=COMMITS)
def release(request, plain):
    """A folder with the sources of that release."""
    folder = plain.folder / f"release {request.param}"
    folder.mkdir()
    commit = COMMITS[request.param]
    if subprocess.run(["git", "cat-file", "-e", commit], cwd=ROOT, check=False).returncode:
        pytest.skip(f"this clone's history does not reach back to {request.param}")
    plain.run("git", "archive", f"--output={folder}/sources.tar", commit, cwd=ROOT)
    plain.run("tar", "-xf", "sources.tar", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def core(plain, dist, tmp_path_factory):
    """Today's library, as the flags that link a program to it."""
    folder = tmp_path_factory.mktemp("core")
    plain.run("tar", "-xzf", dist / f"{ARCHIVE}.tar.gz", cwd=folder)
    libraries = next((folder / ARCHIVE).glob("lib*"))
    return [f"-L{libraries}", "-lortbind", f"-Wl,-rpath,{libraries}"]


def test_a_program_on_the_old_c_header_runs(plain, release, core):
    plain.run("cc", "-Iinclude", "tests/core/abi/abi_test.c", *core, "-o", "c-app", cwd=release)
    output = plain.run(
        release / "c-app", ORTBIND_ONNXRUNTIME=plain.onnxruntime, ORTBIND_TEST_MODELS=models.build()
    )
    assert output == f"ortbind {files.version()}: the C ABI works\n"


def test_a_program_on_the_old_cpp_headers_runs(plain, release, core):
    source = "tests/packages/projects/cmake/main.cpp"
    plain.run("c++", "-std=c++20", "-Iinclude", source, *core, "-o", "cpp-app", cwd=release)
    plain.runs_the_model(release / "cpp-app", ORTBIND_ONNXRUNTIME=plain.onnxruntime)


def test_a_program_compiled_against_the_old_jar_runs(plain, release, dist):
    sources = list((release / "java/ortbind/src/main/java/dev").rglob("*.java"))
    annotations = maven.artifact("jspecify")
    plain.run("javac", "-nowarn", "-cp", annotations, "-d", "classes", *sources, cwd=release)
    plain.run("jar", "--create", "--file=old.jar", "-C", "classes", ".", cwd=release)
    with zipfile.ZipFile(release / "old.jar") as jar:
        assert "dev/ortbind/OrtIoBinding.class" in jar.namelist()

    main = "tests/packages/projects/java/src/main/java/app/Main.java"
    plain.run("javac", "-cp", "old.jar", "-d", "app", main, cwd=release)
    shutil.copy(plain.folder / "linear.onnx", release / "app")
    today = [release / "app", artifact(dist, "ortbind", ".jar"), maven.artifact("onnxruntime")]
    classpath = os.pathsep.join(map(str, today))
    plain.runs_the_model("java", "--enable-native-access=ALL-UNNAMED", "-cp", classpath, "app.Main")
