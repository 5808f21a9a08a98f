"""The command line of `./dev`."""

import argparse
import importlib
import os
import signal
import sys
from collections.abc import Sequence

from tools.dev import (
    bench,
    cmake,
    gtest,
    languages,
    lint,
    models,
    onnxruntime,
    planning,
    process,
    targets,
    testing,
)
from tools.dev.fetch import conda
from tools.dev.process import DevError

# Commands that read their own arguments: the module of that name has `main(arguments) -> int`.
DELEGATED = {
    "bundle": "pack the tests and benchmarks for a GPU with no network",
    "demo": "run the main job on a real model",
    "package": "build the packages into dist/",
}


def main(arguments: Sequence[str]) -> int:
    """Runs one command and returns the exit status."""
    try:
        if arguments and arguments[0] in DELEGATED:
            module = importlib.import_module(f"tools.dev.{arguments[0]}")
            return int(module.main(arguments[1:]))
        split = arguments.index("--") if "--" in arguments else len(arguments)
        options = _parser().parse_args(arguments[:split])
        options.rest = arguments[split + 1 :]
        return int(options.run(options))
    except DevError as error:
        process.say(str(error))
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="./dev", description="Builds, tests and runs ortbind, fetching what it needs."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in DELEGATED.items():
        commands.add_parser(name, help=summary)

    test = commands.add_parser("test", help="run what CI runs, or the named suites")
    test.add_argument("names", nargs="*", metavar="NAME", help="a suite; `-- ARG...` goes to it")
    test.add_argument("--on", choices=targets.ALL, help="run on this target alone")
    test.add_argument("--list", action="store_true", help="list the suites")
    test.set_defaults(run=_test)

    build = commands.add_parser("build", help="build the core, the command and the Java modules")
    build.add_argument("names", nargs="*", metavar="NAME", help="build just these CMake targets")
    build.add_argument("--variant", choices=("release", "debug", "asan", "tsan"), default="release")
    build.add_argument("--part", choices=cmake.PARTS, action="append", default=[])
    build.set_defaults(run=_build)

    formatting = commands.add_parser("format", help="apply every formatter")
    formatting.add_argument("paths", nargs="*", metavar="PATH", help="just these files or folders")
    formatting.set_defaults(run=_format)

    measure = commands.add_parser("bench", help="measure ortbind against its peers")
    measure.add_argument("names", nargs="*", metavar="NAME", help="a benchmark")
    measure.add_argument("--on", choices=targets.ALL, help="run on this target alone")
    measure.add_argument("--check", action="store_true", help="exit 1 if a goal is missed")
    measure.add_argument("--quick", action="store_true", help="only see that they run and agree")
    measure.add_argument("--write", action="store_true", help="put the results into docs/")
    measure.add_argument("--list", action="store_true", help="list the benchmarks")
    measure.set_defaults(run=_bench)

    execute = commands.add_parser("exec", help="run `-- COMMAND` against the current build")
    execute.add_argument("--on", choices=targets.ALL, default="cpu")
    execute.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="LANGUAGE",
        help="set up just cli, java, python or raku; may be repeated",
    )
    execute.set_defaults(run=_exec)

    headers = commands.add_parser("headers", help="print the folder of ONNX Runtime's headers")
    headers.add_argument("--cli", action="store_true", help="that of the command's libraries")
    headers.add_argument("--tests", action="store_true", help="that of GoogleTest")
    headers.set_defaults(run=_headers)

    environment = commands.add_parser("environment", help="print what the core's tests need set")
    environment.add_argument("--on", choices=targets.ALL, default="cpu")
    environment.set_defaults(run=_environment)
    return parser


def _test(options: argparse.Namespace) -> int:
    known = testing.known_suites()
    if options.list:
        planning.describe(known)
        return 0
    if options.rest and len(options.names) != 1:
        raise DevError("name the one suite that the arguments after -- are for")
    return testing.run(known, options.names, options.on, options.rest)


def _build(options: argparse.Namespace) -> int:
    print(cmake.build(*options.names, variant=options.variant, parts=options.part))
    if not options.names and not options.part and options.variant == "release":
        languages.extend(process.environment(), ["cli", "java"])
    return 0


def _format(options: argparse.Namespace) -> int:
    lint.format_files(options.paths)
    return 0


def _bench(options: argparse.Namespace) -> int:
    known = bench.known_benchmarks()
    if options.list:
        planning.describe(known)
        return 0
    if options.quick and (options.check or options.write):
        raise DevError("the figures of a quick run mean nothing, so they are not checked or kept")
    status = bench.run(known, options.names, options.on, check=options.check, quick=options.quick)
    if options.write:
        bench.publish(known)
    return status


def _exec(options: argparse.Namespace) -> int:
    if not options.rest:
        raise DevError("usage: ./dev exec [--on TARGET] -- COMMAND [ARGUMENT...]")
    env = targets.prepare(options.on).environment()
    languages.extend(env, options.only)
    sys.stdout.flush()
    # Python ignores this signal, and the command would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        os.execvpe(options.rest[0], options.rest, env)
    except OSError as error:
        raise DevError(f"cannot run {options.rest[0]}: {error.strerror}") from error


def _headers(options: argparse.Namespace) -> int:
    if options.cli:
        print(conda.environment("cli-libraries", subdir="linux-64"))
    elif options.tests:
        print(conda.environment("googletest"))
    else:
        print(onnxruntime.headers())
    return 0


def _environment(options: argparse.Namespace) -> int:
    env = gtest.with_sanitizer_options(targets.prepare(options.on).runtime_environment())
    env["ORTBIND_TEST_MODELS"] = str(models.build())
    for name, value in env.items():
        if value != os.environ.get(name):
            print(f"{name}={value}")
    return 0
