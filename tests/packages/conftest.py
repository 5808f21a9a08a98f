"""A user's machine: a folder outside the checkout, and none of the checkout's environment."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tools.dev import cmake, jdk, models, onnxruntime, process
from tools.dev.paths import DEPS, ROOT

OURS = ("ORTBIND_", "CLASSPATH", "RAKULIB", "LD_LIBRARY_PATH", "PYTHON", "VIRTUAL_ENV", "CMAKE_")


class Machine:
    """Runs commands in one folder. What it shares with the checkout is tools and downloads."""

    # Before a command, this gives it 512 MiB of memory and 30 seconds of a processor.
    LIMITED = ("sh", "-c", 'ulimit -d 524288 && ulimit -t 30 && exec "$@"', "sh")

    def __init__(self, folder):
        self.folder = folder
        self.env = {key: text for key, text in os.environ.items() if not key.startswith(OURS)}
        self.env |= process.NO_TELEMETRY
        self.env |= {
            "LC_ALL": "C.UTF-8",
            "JAVA_HOME": str(jdk.home()),
            "XDG_CACHE_HOME": str(folder / "cache"),
            "CMAKE_GENERATOR": "Ninja",
            "CMAKE_BUILD_PARALLEL_LEVEL": str(process.jobs()),
        }
        tools = folder / "tools"
        tools.mkdir(parents=True)
        for name in ("cmake", "ninja"):
            (tools / name).symlink_to(cmake.tool(name))
        process.prepend(self.env, "PATH", tools, jdk.home() / "bin")
        shutil.copy(models.build() / "linear.onnx", folder)
        (folder / "runtime").mkdir()
        self.onnxruntime = Path(shutil.copy(onnxruntime.library(), folder / "runtime"))

    def start(self, *command, cwd=None, **variables):
        return subprocess.Popen(
            command,
            cwd=cwd or self.folder,
            env=self.env | {name: str(value) for name, value in variables.items()},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )

    def run(self, *command, **settings):
        """Returns all that a command, which must succeed, has printed."""
        started = self.start(*command, **settings)
        output, _ = started.communicate()
        assert started.returncode == 0, output
        return output

    def fail(self, *command, **settings):
        """The same for a command that must exit with 1."""
        started = self.start(*command, **settings)
        output, _ = started.communicate()
        assert started.returncode == 1, output
        return output

    def runs_the_model(self, *command, **variables):
        """Requires the right result and nothing else, not even a warning."""
        self.check_result(self.run(*command, **variables))

    @staticmethod
    def check_result(output):
        # (1, 2) times the weights ((1, 2), (3, 4)).
        assert output.replace(".0", "").split() == ["7", "10"], output

    def project(self, kind, name):
        return Path(
            shutil.copytree(Path(__file__).with_name("projects") / kind, self.folder / name)
        )

    def clone(self, url, name):
        self.run("git", "clone", "--quiet", url, name)
        (self.folder / name / ".deps").symlink_to(DEPS)
        return self.folder / name


@pytest.fixture(scope="session")
def scratch(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def plain(scratch):
    return Machine(scratch / "plain")


@pytest.fixture(scope="session")
def awkward(scratch):
    """A route that compiles for long is taken only here, in the harder of the two folders."""
    return Machine(scratch / "déjà vu à Zürich")


@pytest.fixture(scope="session", params=["plain", "awkward"])
def machine(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def dist(scratch):
    """The packages for this platform."""
    process.run([ROOT / "dev", "package", "--platform=host", f"--output={scratch}/dist"])
    return scratch / "dist"


@pytest.fixture(scope="session")
def git_url(awkward):
    """A repository of the working tree as it is, so that changes are tested before a commit."""
    folder = awkward.folder / "ortbind.git"
    listed = process.output(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"])
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    awkward.run(*git, "init", "--initial-branch=main", cwd=folder)
    awkward.run(*git, "add", "--all", cwd=folder)
    awkward.run(*git, "commit", "--no-verify", "--message=Snapshot", cwd=folder)
    return folder.as_uri()
