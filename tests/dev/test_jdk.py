import pytest

from tools.dev import jdk
from tools.dev.process import DevError


def install(home, version, compiler=True):
    (home / "bin").mkdir(parents=True)
    (home / "release").write_text(f'IMPLEMENTOR="x"\nJAVA_VERSION="{version}"\n')
    if compiler:
        (home / "bin/javac").touch()
    return home


def test_an_old_default_gives_way_to_the_newest_installed(tmp_path):
    default = install(tmp_path / "a", "17.0.15")
    install(tmp_path / "b", "22")
    newest = install(tmp_path / "c", "25.0.3")
    install(tmp_path / "d", "9.0.4")
    assert jdk.find([default], [tmp_path]) == newest


def test_a_default_that_is_new_enough_is_kept(tmp_path):
    default = install(tmp_path / "a", "22.0.1")
    install(tmp_path / "b", "25")
    assert jdk.find([tmp_path / "missing", default], [tmp_path]) == default


def test_a_runtime_without_a_compiler_is_passed_over(tmp_path):
    install(tmp_path / "jre", "25", compiler=False)
    bundle = install(tmp_path / "temurin.jdk/Contents/Home", "23")
    assert jdk.find([], [tmp_path]) == bundle


def test_the_error_lists_the_jdks_that_are_too_old(tmp_path):
    install(tmp_path / "a", "1.8.0_402")
    install(tmp_path / "b", "21.0.2")
    with pytest.raises(DevError, match=r"JDK 22 or newer \(found: 21 in .*b, 8 in .*a\)"):
        jdk.find([], [tmp_path, tmp_path / "missing"])
