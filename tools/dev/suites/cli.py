"""The `ortbind` command, against numpy and Python's onnxruntime. Arguments go to pytest."""

from tools.dev import languages, pytest_runner, targets
from tools.dev.suites import Counts, Request, Suite


def run(request: Request) -> Counts:
    env = request.target.environment()
    languages.extend(env, ["cli"])
    return pytest_runner.run("tests/cli", request.arguments, env)


SUITE = Suite("the ortbind command", run, targets.ALL, lane="other")
