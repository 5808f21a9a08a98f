import base64
import hashlib
import io
import tarfile
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tools.dev import freshness
from tools.dev.fetch import conda, npm, pins, store
from tools.dev.process import DevError


def never(*_):
    pytest.fail("the work was done again")


def writing(text):
    return lambda folder: (folder / "file").write_text(text)


def test_a_changed_pin_gets_a_new_folder_and_leaves_the_old_one():
    old = store.install("tool", ["1.0"], writing("old"))
    new = store.install("tool", ["2.0"], writing("new"))
    assert store.install("tool", ["1.0"], never) == old
    assert [(folder / "file").read_text() for folder in (old, new)] == ["old", "new"]


def test_an_interrupted_install_leaves_nothing_in_the_next():
    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        store.install("tool", ["1.0"], interrupted)
    folder = store.install("tool", ["1.0"], writing("whole"))
    assert (folder / "file").exists()
    assert not (folder / "half").exists()


def test_simultaneous_installs_do_the_work_once_and_all_see_it_whole():
    fills = []

    def slow(folder):
        fills.append(folder)
        time.sleep(0.05)
        (folder / "file").write_text("whole")

    def install_and_read(_):
        return (store.install("tool", ["1.0"], slow) / "file").read_text()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(install_and_read, range(4))) == ["whole"] * 4
    assert len(fills) == 1


def test_the_published_name_follows_the_pin():
    for version in ("1.0", "2.0"):
        store.publish("tool", store.install("tool", [version], writing(version)))
        assert (store.DEPS / "tool/file").read_text() == version


def test_work_is_redone_when_a_source_changes_or_when_it_failed(tmp_path):
    source, stamp, runs = tmp_path / "source", tmp_path / "stamp", []
    source.write_text("one")
    freshness.refresh(stamp, [source], lambda: runs.append(1))
    freshness.refresh(stamp, [source], never)
    source.write_text("two")
    with pytest.raises(ZeroDivisionError):
        freshness.refresh(stamp, [source], lambda: 1 / 0)
    source.write_text("one")
    freshness.refresh(stamp, [source], lambda: runs.append(2))
    assert runs == [1, 2]


def test_a_lock_holds_until_its_pins_change():
    assert pins.lock("x", ["a==1"], lambda: ["b==7", "a==1"]) == ["a==1", "b==7"]
    assert pins.lock("x", ["a==1"], never) == ["a==1", "b==7"]
    assert pins.lock("x", ["a==2"], lambda: ["a==2"]) == ["a==2"]


def test_ci_refuses_a_stale_lock(monkeypatch):
    pins.lock("x", ["a==1"], lambda: ["a==1"])
    monkeypatch.setenv("CI", "true")
    with pytest.raises(DevError, match=r"x\.txt does not match pins\.toml"):
        pins.lock("x", ["a==2"], never)


def test_every_environment_has_a_current_lock_in_the_repository(monkeypatch):
    monkeypatch.setattr(pins, "LOCKS", pins.PINS.with_name("locks"))
    monkeypatch.setenv("CI", "true")
    files = {"pip": "pip-{}", "conda": "conda-{}-linux-64", "conda-files": "conda-{}-linux-64"}
    for kind, file in files.items():
        for name, wanted in pins.table(kind).items():
            packages = pins.lock(file.format(name), wanted, never)
            assert len(packages) >= len(wanted)
            assert not any("://" in line for line in packages)


def test_an_unknown_pin_lists_the_known_ones():
    with pytest.raises(DevError, match=r"no pip pin named 'cmaek'; there are: .*cmake"):
        pins.pin("pip", "cmaek")


def test_conda_uses_the_mirror_of_the_users_settings(tmp_path, monkeypatch):
    settings = tmp_path / "condarc"
    settings.write_text("channels: [x]\nchannel_alias: 'file:///mirror/'  # ours\n")
    monkeypatch.delenv("CONDA_CHANNEL_ALIAS", raising=False)
    monkeypatch.setenv("CONDARC", str(settings))
    assert conda.channel() == "file:///mirror/conda-forge"
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", "file:///other")
    assert conda.channel() == "file:///other/conda-forge"


@pytest.fixture
def npm_pin(tmp_path, monkeypatch):
    archive = tmp_path / "package.tgz"
    with tarfile.open(archive, "w:gz") as package:
        for name in ("package/linux/wanted", "package/windows/other"):
            member = tarfile.TarInfo(name)
            member.size = 4
            package.addfile(member, io.BytesIO(b"data"))
    digest = base64.b64encode(hashlib.sha512(archive.read_bytes()).digest()).decode()
    pin = {"version": "1", "integrity": f"sha512-{digest}"}
    monkeypatch.setattr(pins, "pin", lambda *_: pin)
    monkeypatch.setattr(npm, "_download", lambda *_: archive)
    return pin


def test_npm_unpacks_only_the_folder_asked_for(npm_pin):
    files = freshness.files_under(npm.files("package", "linux"))
    assert {file.name: file.read_text() for file in files} == {"wanted": "data"}


def test_npm_refuses_a_package_with_another_hash(npm_pin):
    npm_pin["integrity"] = "sha512-AAAA"
    with pytest.raises(DevError, match="not the one that was pinned"):
        npm.files("package", "linux")
