import pytest

from tools.dev import jdk, lint, process
from tools.dev.lint import clang_tidy, layers, oldest_jdk
from tools.dev.paths import ROOT
from tools.dev.process import DevError


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.mark.parametrize(
    ("file", "include", "allowed"),
    [
        ("src/tensor/a.cpp", '"device/device.hpp"', True),
        ("src/tensor/a.cpp", '"tensor.hpp"', True),
        ("src/tensor/a.cpp", "<vector>", True),
        ("src/tensor/a.cpp", '"session/session.hpp"', False),
        ("src/tensor/a.cpp", "<session/session.hpp>", False),
        ("src/tensor/a.cpp", '"../session/session.hpp"', False),
        ("src/misc/a.cpp", "<vector>", False),
        ("cli/a.cpp", '"../src/device/device.hpp"', False),
    ],
)
def test_a_layer_includes_only_those_below_it(tmp_path, file, include, allowed):
    for layer in ("session", "tensor", "device"):
        write(tmp_path / f"src/{layer}/{layer}.hpp")
    source = write(tmp_path / file, f"#include {include}\n")
    assert len(list(layers.violations(source, tmp_path))) == (0 if allowed else 1)


def test_a_cached_verdict_depends_on_the_headers_of_headers(tmp_path):
    source = write(tmp_path / "a.cpp", '#include "x/first.hpp"\n')
    first = write(tmp_path / "x/first.hpp", "#include <second.h>\n")
    second = write(tmp_path / "y/second.h", '#include "x/first.hpp"\n')
    unused = write(tmp_path / "unused.h")
    assert clang_tidy.reachable(source, [unused, second, first]) == [source, first, second]


def test_types_are_checked_everywhere_but_in_tests():
    files = [ROOT / name for name in ("tools/dev/testing.py", "tests/a.py", "java/src/test/a.py")]
    assert lint.LINTERS["mypy"].select(files) == files[:1]


def test_the_entry_scripts_are_linted():
    assert {ROOT / "dev", ROOT / ".ci/run"} <= set(
        lint.LINTERS["shellcheck"].select(lint.sources())
    )


def test_a_mistyped_path_is_not_a_pass():
    with pytest.raises(DevError, match="holds no source file"):
        lint.sources([str(ROOT / "scr")])


def test_java_that_would_not_link_on_the_oldest_jdk_is_refused(tmp_path, capfd):
    text = """package dev.ortbind;
        interface Sample extends java.lang.foreign.SegmentAllocator {
          default Object inherited() { return allocateFrom("text"); }
          default Object old() { return allocate(8, 8).toString(); }
        }"""
    source = write(tmp_path / "Sample.java", text)
    flags = ["-Xlint:-options", "-source", "21", "-target", "21"]
    process.run([jdk.home() / "bin/javac", *flags, "-d", tmp_path, source])

    assert not oldest_jdk.links([tmp_path])
    (problem,) = capfd.readouterr().out.splitlines()
    assert "JDK 21 has no dev/ortbind/Sample.allocateFrom(" in problem
