#include "device/provider.hpp"

#include <algorithm>
#include <array>

#include "device/plugin.hpp"
#include "runtime/owned.hpp"
#include "runtime/platform.hpp"

namespace ortbind::core {
namespace {

constexpr const char* kStreamOption = "user_compute_stream";

Pairs with_id(Pairs options, int id) {
  options.emplace_back("device_id", text(id));
  return options;
}

void check_attached(OrtStatus* status, std::string_view provider) {
  check(status, Code::kInvalidArgument, text("the ", provider, " provider refused its options"));
}

void attach_by_name(const char* name, const Pairs& pairs, OrtSessionOptions& options) {
  const PairArrays arrays(pairs);
  check_attached(ort().SessionOptionsAppendExecutionProvider(&options, name, arrays.keys.data(),
                                                             arrays.values.data(), pairs.size()),
                 name);
}

void attach_cpu(int /*id*/, const ProviderSettings& settings, OrtSessionOptions& /*options*/) {
  if (!settings.options.empty()) {
    fail(Code::kInvalidArgument, "the cpu provider has no options, got '",
         settings.options.front().first, "'");
  }
}

void attach_cuda(int id, const ProviderSettings& settings, OrtSessionOptions& options) {
  const OrtApi& api = ort();
  const auto native = create<OrtCUDAProviderOptionsV2>(api.CreateCUDAProviderOptions);
  const Pairs pairs = with_id(settings.options, id);
  const PairArrays arrays(pairs);
  // Each update resets the options that it does not name, so there is one, before the stream.
  check_attached(api.UpdateCUDAProviderOptions(native.get(), arrays.keys.data(),
                                               arrays.values.data(), pairs.size()),
                 "CUDA");
  if (settings.stream != nullptr) {
    check(api.UpdateCUDAProviderOptionsWithValue(native.get(), kStreamOption, settings.stream));
  }
  check(api.SessionOptionsAppendExecutionProvider_CUDA_V2(&options, native.get()),
        Code::kDeviceUnavailable);
}

void attach_tensorrt(int id, const ProviderSettings& settings, OrtSessionOptions& options) {
  const OrtApi& api = ort();
  const auto native = create<OrtTensorRTProviderOptionsV2>(api.CreateTensorRTProviderOptions);
  load_tensorrt();
  const Pairs pairs = with_id(settings.options, id);
  const PairArrays arrays(pairs);
  check_attached(api.UpdateTensorRTProviderOptions(native.get(), arrays.keys.data(),
                                                   arrays.values.data(), pairs.size()),
                 "TensorRT");
  if (settings.stream != nullptr) {
    check(api.UpdateTensorRTProviderOptionsWithValue(native.get(), kStreamOption, settings.stream));
  }
  check(api.SessionOptionsAppendExecutionProvider_TensorRT_V2(&options, native.get()),
        Code::kDeviceUnavailable);
  // For the operators that TensorRT does not take.
  attach_cuda(id, {.stream = settings.stream}, options);
}

void attach_migraphx(int id, const ProviderSettings& settings, OrtSessionOptions& options) {
  attach_by_name("MIGraphX", with_id(settings.options, id), options);
}

void attach_directml(int id, const ProviderSettings& settings, OrtSessionOptions& options) {
  // DirectML supports neither memory patterns nor parallel execution.
  check(ort().DisableMemPattern(&options));
  check(ort().SetSessionExecutionMode(&options, ORT_SEQUENTIAL));
  attach_by_name("DML", with_id(settings.options, id), options);
}

void attach_webgpu(int /*id*/, const ProviderSettings& settings, OrtSessionOptions& options) {
  attach_by_name("WebGPU", settings.options, options);
}

void attach_coreml(int /*id*/, const ProviderSettings& settings, OrtSessionOptions& options) {
  attach_by_name("CoreML", settings.options, options);
}

void attach_openvino(int /*id*/, const ProviderSettings& settings, OrtSessionOptions& options) {
  attach_by_name("OpenVINO", settings.options, options);
}

constexpr std::array<Provider, 8> kProviders = {{
    {.name = "cpu",
     .ort_name = "CPUExecutionProvider",
     .binds_in_place = true,
     .attends_by_row = true,
     .run_on_hardware = true,
     .attach = attach_cpu},
    {.name = "cuda",
     .ort_name = "CUDAExecutionProvider",
     .source = "a CUDA build, such as Maven's onnxruntime_gpu or PyPI's onnxruntime-gpu",
     .numbered = true,
     .on_cuda = true,
     .automatic = true,
     .binds_in_place = true,
     .attends_by_row = true,
     .attach = attach_cuda},
    {.name = "tensorrt",
     .ort_name = "TensorrtExecutionProvider",
     .source = "TensorRT and a build for it, such as Maven's onnxruntime_gpu",
     .numbered = true,
     .on_cuda = true,
     .attends_by_row = true,
     .attach = attach_tensorrt},
    {.name = "migraphx",
     .ort_name = "MIGraphXExecutionProvider",
     .source = "ROCm and AMD's onnxruntime-migraphx build",
     .numbered = true,
     .automatic = true,
     .attach = attach_migraphx},
    {.name = "directml",
     .ort_name = "DmlExecutionProvider",
     .source = "the DirectML build for Windows, onnxruntime-directml",
     .numbered = true,
     .automatic = true,
     .attach = attach_directml},
    {.name = "webgpu",
     .ort_name = "WebGpuExecutionProvider",
     .source = "a WebGPU build, or register the plugin onnxruntime-ep-webgpu",
     .automatic = true,
     .binds_in_place = true,
     .has_one_queue = true,
     // In its own default layout some convolutions are wrong, in every version from 1.26 to 1.31.
     .default_option = {"preferredLayout", "NCHW"},
     .attach = attach_webgpu},
    {.name = "coreml",
     .ort_name = "CoreMLExecutionProvider",
     .source = "the official build for macOS",
     .attach = attach_coreml},
    {.name = "openvino",
     .ort_name = "OpenVINOExecutionProvider",
     .source = "onnxruntime-openvino, or register the plugin onnxruntime-ep-openvino",
     .attach = attach_openvino},
}};

}  // namespace

std::span<const Provider> known_providers() { return kProviders; }

const Provider& cuda_provider() { return kProviders[1]; }

bool is_built_in(const Provider& provider) {
  const auto& built = Runtime::get().providers();
  return std::ranges::find(built, provider.ort_name) != built.end();
}

void require_built_in(const Provider& provider) {
  if (!is_built_in(provider)) {
    const OrtLibrary& library = Runtime::get().library();
    fail(Code::kDeviceUnavailable, provider.name, " is not available: ONNX Runtime ",
         library.version, " at ", library.path, " was built without ", provider.ort_name,
         ". Install ", provider.source);
  }
}

void check_loaded(OrtStatus* status, std::string_view provider, std::string_view needs) {
  if (status == nullptr) {
    return;
  }
  std::string problem = ort().GetErrorMessage(status);
  succeeded(status);
  // ORT only logs which library is missing, so ask the loader again. That is safe once ORT has
  // tried, because it has then set up the bridge that the provider's initialisers call.
  const OrtLibrary& library = Runtime::get().library();
  const std::string folder =
      library.path.substr(0, library.path.size() - file_name(library.path).size());
#ifdef _WIN32
  Library::open(text(folder, "onnxruntime_providers_", provider, ".dll"), problem);
#else
  Library::open(text(folder, "libonnxruntime_providers_", provider, ".so"), problem);
#endif
  fail(Code::kDeviceUnavailable, "ONNX Runtime's ", provider, " provider did not load: ", problem,
       ". Install the versions of ", needs, " that ONNX Runtime ", library.version,
       " was built for, and put them on the library path");
}

void load_tensorrt() {
  const auto options = create<OrtSessionOptions>(ort().CreateSessionOptions);
  const auto native = create<OrtTensorRTProviderOptionsV2>(ort().CreateTensorRTProviderOptions);
  check_loaded(ort().SessionOptionsAppendExecutionProvider_TensorRT_V2(options.get(), native.get()),
               "tensorrt", "TensorRT");
}

void attach_provider(const Provider& provider, int id, ProviderSettings settings,
                     OrtSessionOptions& options) {
  const auto [key, value] = provider.default_option;
  if (!key.empty() && !Options(settings.options).string(key)) {
    settings.options.emplace_back(key, value);
  }
  const Plugin* plugin = find_plugin(provider.name);
  // ORT often discovers no GPU in a container. A plugin has no devices then, but the classic way
  // still works.
  if (plugin == nullptr || (plugin->devices.empty() && is_built_in(provider))) {
    require_built_in(provider);
    provider.attach(id, settings, options);
    return;
  }
  Pairs& pairs = settings.options;
  if (settings.stream != nullptr) {
    pairs.emplace_back("has_user_compute_stream", "1");
    pairs.emplace_back(kStreamOption, text(reinterpret_cast<uintptr_t>(settings.stream)));
  }
  const PairArrays arrays(pairs);
  const OrtEpDevice* device = plugin->device(id);
  check_attached(ort().SessionOptionsAppendExecutionProvider_V2(&options, Runtime::get().env(),
                                                                &device, 1, arrays.keys.data(),
                                                                arrays.values.data(), pairs.size()),
                 provider.name);
}

}  // namespace ortbind::core
