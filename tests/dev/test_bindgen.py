import shutil
import subprocess

import pytest

from tools.dev.fetch import pip
from tools.dev.paths import ROOT

HEADER = "include/ortbind/ortbind.h"


def bindgen(root, *flags):
    command = [pip.python("bindgen"), "-m", "tools.bindgen", f"--root={root}", *flags]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)


@pytest.fixture
def root(tmp_path):
    (tmp_path / HEADER).parent.mkdir(parents=True)
    shutil.copy(ROOT / HEADER, tmp_path / HEADER)
    assert bindgen(tmp_path).returncode == 0
    return tmp_path


def change_header(root, old, new):
    text = (root / HEADER).read_text()
    assert old in text
    (root / HEADER).write_text(text.replace(old, new))


def test_a_changed_parameter_is_drift_until_regenerated(root):
    change_header(root, "set_current_gpu(int32_t id)", "set_current_gpu(int64_t id)")
    result = bindgen(root, "--check")
    assert result.returncode == 1
    assert "RawDevice.java is out of date" in result.stderr
    bindgen(root)
    assert bindgen(root, "--check").returncode == 0


def test_a_type_with_no_mapping_is_refused_not_skipped(root):
    change_header(root, "set_current_gpu(int32_t id)", "set_current_gpu(double id)")
    result = bindgen(root)
    assert result.returncode == 1
    assert "no mapping" in result.stderr
