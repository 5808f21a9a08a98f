"""A real plugin provider: the one that ORTBIND_TEST_PLUGIN gives as NAME=LIBRARY."""

import contextlib
import json
import os
from pathlib import Path

import numpy as np
import pytest

from tests.core.providers import abi

NAME, LIBRARY = os.environ["ORTBIND_TEST_PLUGIN"].split("=", 1)
PROVIDER, MEMORY, OPTION, COMPLAINT = {
    "webgpu": ("WebGpuExecutionProvider", "webgpu", "preferredLayout", "sideways"),
    "intel": ("OpenVINOExecutionProvider", "cpu", "load_config", "JSON"),
}[NAME]
ON_PLUGIN = {"device": NAME, "intra_op_threads": 1}

# The OpenVINO plugin loads on any x86-64 CPU, but offers it as a device only if it is Intel's.
HAS_DEVICE = NAME != "intel" or "GenuineIntel" in Path("/proc/cpuinfo").read_text()
needs_device = pytest.mark.skipif(not HAS_DEVICE, reason="the OpenVINO plugin needs an Intel CPU")


@pytest.fixture(scope="module", autouse=True)
def registered():
    with pytest.raises(abi.Error, match=NAME):
        abi.get("memory_open", NAME)
    # ONNX Runtime alone would not look for a relative path in the working folder.
    with contextlib.chdir(Path(LIBRARY).parent):
        abi.call("device_register_plugin", NAME, Path(LIBRARY).name)


def listing():
    listed = abi.pairs("device_list")
    devices = [dict(listed[start : start + 4]) for start in range(0, len(listed), 4)]
    return next(each for each in devices if each["device"].startswith(NAME))


@needs_device
def test_it_is_listed_with_its_provider():
    found = listing()
    assert (found["provider"], found["available"]) == (PROVIDER, "true")
    assert Path(LIBRARY).name in found["detail"]


@needs_device
def test_the_plugin_is_what_computes(objects, tmp_path):
    session = objects.session("linear", {**ON_PLUGIN, "profile_prefix": tmp_path / "run"})
    binding = objects.own("binding", abi.get("binding_create", session, None, 0))
    abi.call("binding_bind_input", binding, "x", objects.tensor([[1, 2]]))
    abi.call("binding_run", binding)
    assert abi.read(objects.output(binding, "y")).tolist() == [[7, 10]]
    objects.close()
    events = json.loads(next(Path(tmp_path).iterdir()).read_text())
    assert {event["args"].get("provider") for event in events} - {None} == {PROVIDER}


@needs_device
def test_inputs_are_fresh_and_results_stay_as_shapes_change(objects):
    binding = objects.binding("linear", ON_PLUGIN)
    held = []
    for rows in (1, 1, 3, 2):
        x = objects.allocate((rows, 2))
        abi.call("binding_bind_input", binding, "x", x)
        values = np.arange(2 * rows, dtype=np.float32).reshape(rows, 2) + len(held)
        abi.write(x, values)
        abi.call("binding_run", binding)
        held.append((objects.output(binding, "y"), values @ [[1, 2], [3, 4]]))
    for result, expected in held:
        assert abi.describe(result)[3] == MEMORY
        np.testing.assert_array_equal(abi.read(result), expected)


@needs_device
def test_tensors_in_its_memory_are_zeroed_and_bound_with_no_copy(objects):
    y = objects.allocate((1, 2), NAME)
    assert abi.read(y).tolist() == [[0, 0]]
    binding = objects.binding("linear", ON_PLUGIN)
    abi.call("binding_bind_input", binding, "x", objects.tensor([[1, 2]], NAME))
    abi.call("binding_bind_output", binding, "y", y)
    abi.call("binding_run", binding)
    assert [abi.get("binding_get_counter", binding, counter) for counter in (0, 1)] == [0, 0]
    assert abi.read(y).tolist() == [[7, 10]]


@needs_device
def test_state_advances(objects):
    binding = objects.binding("state_rnn", ON_PLUGIN)
    abi.call("binding_bind_input", binding, "x", objects.tensor([[1, 2]], NAME))
    abi.call("binding_bind_state", binding, "h_out", "h_in", 0, None, 0)
    for factor in (10, 30, 70):
        abi.call("binding_run", binding)
        assert abi.read(objects.output(binding, "y")).tolist() == [[factor, 2 * factor]]


@needs_device
def test_its_options_reach_it(objects):
    with pytest.raises(abi.Error, match=COMPLAINT):
        objects.session("linear", {**ON_PLUGIN, f"provider.{OPTION}": "sideways"})


@needs_device
def test_a_device_that_it_lacks_is_refused(objects):
    with pytest.raises(abi.Error, match=f"{NAME}:9") as refusal:
        objects.session("linear", {"device": f"{NAME}:9"})
    assert refusal.value.code == abi.DEVICE_UNAVAILABLE


@pytest.mark.skipif(HAS_DEVICE, reason="the plugin has a device here")
def test_with_no_device_it_is_refused_and_never_replaced_by_the_cpu(objects):
    found = listing()
    assert found["available"] == "false"
    assert "found no device" in found["detail"]
    with pytest.raises(abi.Error, match=f"{Path(LIBRARY).name}.*found no device") as refusal:
        objects.session("linear", ON_PLUGIN)
    assert refusal.value.code == abi.DEVICE_UNAVAILABLE


def test_its_name_takes_the_same_library_again_and_no_other():
    abi.call("device_register_plugin", NAME, LIBRARY)
    with pytest.raises(abi.Error, match="already registered"):
        abi.call("device_register_plugin", NAME, os.environ["ORTBIND_LIBRARY"])
