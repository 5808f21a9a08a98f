"""The C++ library and the command, by each route into a user's build."""

import shlex
import shutil

import numpy as np
import pytest

from tools.dev import cmake, onnxruntime, process
from tools.dev.packaging import files, platforms
from tools.dev.paths import ROOT

ARCHIVE = f"ortbind-{files.version()}-{platforms.host().name}"


def cached_compilers(base):
    """Settings that let ccache see through the temporary folder."""
    launcher = cmake.ccache().replace(f"base_dir={ROOT}", f"base_dir={base}")
    return [f"-DCMAKE_{language}_COMPILER_LAUNCHER={launcher}" for language in ("C", "CXX")]


def build_and_run_app(machine, name, *settings):
    project = machine.project("cmake", name)
    compilers = cached_compilers(machine.folder)
    machine.run("cmake", "-B", "build", *compilers, *settings, cwd=project)
    machine.run("cmake", "--build", "build", cwd=project)
    machine.runs_the_model(project / "build/app", ORTBIND_ONNXRUNTIME=machine.onnxruntime)
    return project


@pytest.fixture(scope="session")
def installed(awkward, git_url):
    """Built from source and installed. The sources are then removed, and the prefix moved."""
    source = awkward.clone(git_url, "for cmake")
    # The folder and the flags of `./dev build`, whose compiled files are then reused.
    settings = [*cached_compilers(source), f"-DORTBIND_WARNINGS_AS_ERRORS={process.in_ci()}"]
    awkward.run("cmake", "-B", "build/release", *settings, cwd=source)
    awkward.run("cmake", "--build", "build/release", cwd=source)
    awkward.run("cmake", "--install", "build/release", "--prefix", "../first prefix", cwd=source)
    shutil.rmtree(source)
    return awkward, (awkward.folder / "first prefix").rename(awkward.folder / "préfixe moved")


@pytest.fixture(scope="session")
def unpacked(plain, dist):
    plain.run("tar", "-xzf", dist / f"{ARCHIVE}.tar.gz")
    return plain, plain.folder / ARCHIVE


@pytest.fixture(params=["installed", "unpacked"])
def installation(request):
    return request.getfixturevalue(request.param)


def test_find_package_runs_a_model(installation):
    machine, prefix = installation
    build_and_run_app(machine, "found", f"-DCMAKE_PREFIX_PATH={prefix}")


def test_pkg_config_runs_a_model(installation):
    machine, prefix = installation
    folder = next(prefix.glob("lib*/pkgconfig"))
    project = machine.project("cmake", "pkg-config")
    # Its escapes are bytes for a shell, so one has to read them.
    query = f"pkg-config --cflags --libs {shlex.quote(f'ortbind = {files.version()}')}"
    line = f'eval "c++ -std=c++20 main.cpp -o app $({query})"'
    machine.run("sh", "-c", line, cwd=project, PKG_CONFIG_PATH=folder)
    machine.runs_the_model(
        project / "app", LD_LIBRARY_PATH=f"{folder.parent}:{machine.onnxruntime.parent}"
    )


def test_the_command_runs_a_model(installation):
    machine, prefix = installation
    np.save(machine.folder / "x.npy", np.float32([[1, 2]]))
    words = ["run", "linear.onnx", "--input=x=x.npy", "--output-dir=out"]
    machine.run(prefix / "bin/ortbind", *words, "--onnxruntime", machine.onnxruntime)
    assert np.load(machine.folder / "out/y.npy").tolist() == [[7, 10]]


def test_the_archive_has_the_licences_of_all_that_is_in_it(unpacked):
    _, prefix = unpacked
    names = sorted(file.name for file in (prefix / "share/doc/ortbind").iterdir())
    assert names == ["LICENSE", "LICENSE.cli11", "LICENSE.nlohmann_json"]


def test_fetch_content_runs_a_model_and_builds_only_the_library(awkward, git_url):
    headers = f"-DORTBIND_ONNXRUNTIME_INCLUDE_DIR={onnxruntime.headers()}"
    project = build_and_run_app(awkward, "fetched", f"-DORTBIND_GIT={git_url}", headers)
    assert not (project / "build/_deps/ortbind-build/cli").exists()
    awkward.run("cmake", "--install", "build", "--prefix", "prefix", cwd=project)
    assert not (project / "prefix").exists()


def test_fetch_content_gets_the_headers_of_onnx_runtime_by_itself(awkward, git_url):
    """Apart from the test above, since headers in a new place would defeat the compiler's cache."""
    project = awkward.project("cmake", "fetched with headers")
    awkward.run("cmake", "-B", "build", f"-DORTBIND_GIT={git_url}", cwd=project)
    fetched = project / "build/_deps/ortbind-src/.deps/ort-headers/include/onnxruntime_c_api.h"
    assert fetched.read_bytes() == (onnxruntime.headers() / fetched.name).read_bytes()
