"""Real plugin providers: OpenVINO on the CPU, and WebGPU. Arguments go to pytest."""

from tools.dev import onnxruntime, pytest_runner
from tools.dev.fetch import pip
from tools.dev.suites import Counts, Request, Suite

# One is registered under a name of the user's own, and one under a name that ortbind knows.
PLUGINS = {
    "cpu": ("intel", "onnxruntime_ep_openvino/libonnxruntime_providers_openvino_plugin.so"),
    "webgpu": ("webgpu", "onnxruntime_ep_webgpu/libonnxruntime_providers_webgpu.so"),
}


def run(request: Request) -> Counts:
    name, file = PLUGINS[request.target_name]
    library = next(pip.environment("plugins").parent.glob(f"lib/python*/site-packages/{file}"))
    env = request.target.environment()
    env["ORTBIND_TEST_PLUGIN"] = f"{name}={library}"
    if name == "webgpu":
        # A build with no WebGPU of its own.
        env["ORTBIND_ONNXRUNTIME"] = str(onnxruntime.library())
        env["ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER"] = "1"
    return pytest_runner.run("tests/core/providers/test_plugin.py", request.arguments, env)


SUITE = Suite("real plugin providers", run, list(PLUGINS), lane="other")
