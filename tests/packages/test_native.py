"""The C++ library and the command, by each route into a user's build."""

import io
import shlex
import shutil
import zipfile
from pathlib import Path

import numpy as np
import onnx
import pytest

from tools.dev import cmake, models, onnxruntime, process, real_models
from tools.dev.packaging import files, platforms
from tools.dev.paths import ROOT

ARCHIVE = f"ortbind-{files.version()}-{platforms.host().name}"
ONNX_CASES = Path(onnx.__file__).parent / "backend/test/data/node"


def cached_compilers(base):
    """Settings that let ccache see through the temporary folder."""
    launcher = cmake.ccache().replace(f"base_dir={ROOT}", f"base_dir={base}")
    return [f"-DCMAKE_{language}_COMPILER_LAUNCHER={launcher}" for language in ("C", "CXX")]


def command(machine, prefix):
    return [prefix / "bin/ortbind", "run", "--output-dir=out", "--onnxruntime", machine.onnxruntime]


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
    machine.run(*command(machine, prefix), "linear.onnx", "--input=x=x.npy")
    assert np.load(machine.folder / "out/y.npy").tolist() == [[7, 10]]


def test_the_command_takes_archives_test_data_and_literals(installation):
    machine, prefix = installation
    np.savez_compressed(machine.folder / "case.npz", x=[[1, 2]], y=[[7, 10]])
    run = command(machine, prefix)
    assert "matches exactly" in machine.run(*run, "linear.onnx", "--test-data=case.npz")
    assert "differs" in machine.fail(
        *run, "linear.onnx", "--input=x=[[1,3]]", "--expect=y=case.npz"
    )
    case = shutil.copytree(ONNX_CASES / "test_add_bcast", machine.folder / "add")
    assert "matches" in machine.run(*run, "add/model.onnx", "--test-data", case / "test_data_set_0")


def test_the_command_shows_a_sparse_output_and_writes_it_dense(installation):
    machine, prefix = installation
    model = shutil.copy(models.build() / "sparse_outputs.onnx", machine.folder)
    runtime = ["--onnxruntime", machine.onnxruntime]
    assert "sparse<float32[3, 3]>" in machine.run(
        prefix / "bin/ortbind", "inspect", model, *runtime
    )
    machine.run(*command(machine, prefix), model, "--input=x=[[1,2,3]]")
    assert np.load(machine.folder / "out/weights.npy").tolist() == [[0, 0, 1], [2, 0, 3], [0, 0, 0]]


def test_the_command_times_real_models_with_no_flag(installation):
    machine, prefix = installation
    for model in [
        real_models.minilm() / "onnx/model.onnx",
        real_models.decoder() / "model.onnx",
        real_models.decoder_in_place() / "model.onnx",
        real_models.whisper() / "encoder_model.onnx",
        real_models.whisper() / "decoder_model_merged.onnx",
    ]:
        # These flags only shorten it.
        words = ["bench", model, "--runs=1", "--warmup=1", "--onnxruntime", machine.onnxruntime]
        assert "times as fast" in machine.run(prefix / "bin/ortbind", *words)


def test_the_command_refuses_oversized_files_in_little_memory(installation):
    machine, prefix = installation
    header = io.BytesIO()
    layout = {"descr": "<f4", "fortran_order": False, "shape": (2**28, 2)}
    np.lib.format.write_array_header_1_0(header, layout)
    for name, method in [("bomb.npz", zipfile.ZIP_DEFLATED), ("short.npz", zipfile.ZIP_STORED)]:
        with zipfile.ZipFile(machine.folder / name, "w", method) as archive:
            archive.writestr("x.npy", header.getvalue())
            if name == "bomb.npz":
                # Its data is never reached, so it need only be listed.
                archive.getinfo("x.npy").file_size += 2**31
    promise = onnx.TensorProto(data_type=onnx.TensorProto.FLOAT, dims=[2**40, 2])
    onnx.save_tensor(promise, machine.folder / "short.pb")
    for name, size in [("huge.pb", 2**33), ("large.pb", 2**31 - 1)]:
        with (machine.folder / name).open("wb") as file:
            file.truncate(size)
    causes = {
        "bomb.npz": "would unpack to 2048 MiB",
        "short.npz": "truncated",
        "short.pb": "its shape needs",
        "huge.pb": "no .pb file can reach 2 GiB",
        "large.pb": "not enough memory",
    }
    for name, cause in causes.items():
        words = [*command(machine, prefix), "linear.onnx", "--option=intra_op_threads=1"]
        assert cause in machine.fail(*machine.LIMITED, *words, f"--input=x={name}")


def test_the_archive_has_the_licences_of_all_that_is_in_it(unpacked):
    _, prefix = unpacked
    names = sorted(file.name for file in (prefix / "share/doc/ortbind").iterdir())
    assert names == [
        "LICENSE",
        "LICENSE.cli11",
        "LICENSE.libboost-headers",
        "LICENSE.nlohmann_json",
    ]


def test_fetch_content_builds_and_installs_only_the_library_with_the_program(awkward, git_url):
    headers = f"-DORTBIND_ONNXRUNTIME_INCLUDE_DIR={onnxruntime.headers()}"
    project = build_and_run_app(awkward, "fetched", f"-DORTBIND_GIT={git_url}", headers)
    assert not (project / "build/_deps/ortbind-build/cli").exists()
    awkward.run("cmake", "--install", "build", "--prefix", "prefix", cwd=project)
    shutil.rmtree(project / "build")
    prefix = (project / "prefix").rename(project / "moved")
    awkward.runs_the_model(prefix / "bin/app", ORTBIND_ONNXRUNTIME=awkward.onnxruntime)
    names = {file.name for file in prefix.rglob("*") if not file.is_dir()}
    assert names == {"app", "libortbind.so.1"}


def test_fetch_content_gets_the_headers_of_onnx_runtime_by_itself(awkward, git_url):
    """Apart from the test above, since headers in a new place would defeat the compiler's cache."""
    project = awkward.project("cmake", "fetched with headers")
    awkward.run("cmake", "-B", "build", f"-DORTBIND_GIT={git_url}", cwd=project)
    fetched = project / "build/_deps/ortbind-src/.deps/ort-headers/include/onnxruntime_c_api.h"
    assert fetched.read_bytes() == (onnxruntime.headers() / fetched.name).read_bytes()
