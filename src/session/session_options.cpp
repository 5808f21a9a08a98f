#include "session/session_options.hpp"

#include <array>
#include <limits>

#include "device/cuda_memory.hpp"
#include "runtime/platform.hpp"
#include "session/tensorrt_options.hpp"

namespace ortbind::core {
namespace {

constexpr int64_t kAnySize = std::numeric_limits<int64_t>::max();
constexpr int64_t kDefaultGraphs = 16;
constexpr int64_t kMostThreads = 4096;

struct Reserved {
  /// In lower case, after the last dot.
  std::string_view key;
  std::string_view advice;
};

constexpr std::string_view kUseDevice = "give the number in the device, as in cuda:1";
constexpr std::string_view kUseCapture =
    "a replay would ignore what is bound; use graph_capture, which CUDA sessions have";
constexpr std::string_view kUseStream = "use the session option stream";

constexpr std::array<Reserved, 13> kReserved = {{
    {"device_id", kUseDevice},
    {"deviceid", kUseDevice},
    {"enable_cuda_graph", kUseCapture},
    {"trt_cuda_graph_enable", kUseCapture},
    {"enablegraphcapture", kUseCapture},
    {"enable_graph_capture", kUseCapture},
    {"gpu_graph_id", kUseCapture},
    {"user_compute_stream", kUseStream},
    {"has_user_compute_stream", kUseStream},
    {"disable_synchronize_execution_providers", "start the run, and wait for it later"},
    {"use_ort_model_bytes_directly", "the model's bytes are only read while it is opened"},
    {"only_execute_path_to_fetches", "outputs that are not bound are never fetched"},
    {"enable_memory_arena_shrinkage", "call shrink on the session"},
}};

void apply_threads(const Options& options, OrtSessionOptions* native) {
  const OrtApi& api = ort();
  if (const auto threads = options.integer("intra_op_threads", 0, kMostThreads)) {
    check(api.SetIntraOpNumThreads(native, static_cast<int>(*threads)));
  }
  if (const auto threads = options.integer("inter_op_threads", 0, kMostThreads)) {
    check(api.SetInterOpNumThreads(native, static_cast<int>(*threads)));
  }
  if (options.boolean("shared_threads").value_or(false)) {
    check(api.DisablePerSessionThreads(native));
  }
  if (options.boolean("parallel_execution").value_or(false)) {
    check(api.SetSessionExecutionMode(native, ORT_PARALLEL));
  }
}

void apply_tuning(const Options& options, OrtSessionOptions* native) {
  const OrtApi& api = ort();
  constexpr std::array kLevels = {ORT_DISABLE_ALL, ORT_ENABLE_BASIC, ORT_ENABLE_EXTENDED,
                                  ORT_ENABLE_ALL};
  if (const auto level = options.choice("optimization", {"none", "basic", "extended", "all"})) {
    check(api.SetSessionGraphOptimizationLevel(native, kLevels[*level]));
  }
  if (const auto path = options.string("optimized_model_path")) {
    check(api.SetOptimizedModelFilePath(native, native_path(*path).c_str()));
  }
  if (!options.boolean("cpu_arena").value_or(true)) {
    check(api.DisableCpuMemArena(native));
  }
  if (!options.boolean("memory_pattern").value_or(true)) {
    check(api.DisableMemPattern(native));
  }
  if (const auto deterministic = options.boolean("deterministic")) {
    check(api.SetDeterministicCompute(native, *deterministic));
  }
}

void apply_model(const Options& options, OrtSessionOptions* native) {
  const OrtApi& api = ort();
  for (const auto& [name, value] : options.with_prefix("dimension.")) {
    const int64_t extent = options.integer("dimension." + name, 0, kAnySize).value_or(0);
    check(api.AddFreeDimensionOverrideByName(native, name.c_str(), extent));
  }
  for (const auto& [name, value] : options.with_prefix("denotation.")) {
    const int64_t extent = options.integer("denotation." + name, 0, kAnySize).value_or(0);
    check(api.AddFreeDimensionOverride(native, name.c_str(), extent));
  }
  if (const auto folder = options.string("external_data_dir")) {
    check(api.AddSessionConfigEntry(native, "session.model_external_initializers_file_folder_path",
                                    folder->c_str()));
  }
  for (const std::string& path : options.all("custom_op_library")) {
    check(api.RegisterCustomOpsLibrary_V2(native, native_path(path).c_str()),
          Code::kInvalidArgument, text("the custom-operator library ", path, " did not load"));
  }
  for (const auto& [key, value] : options.with_prefix("config.")) {
    refuse_reserved(key);
    check(api.AddSessionConfigEntry(native, key.c_str(), value.c_str()), Code::kInvalidArgument,
          text("config entry '", key, "'"));
  }
}

void apply_reporting(const Options& options, OrtSessionOptions* native) {
  if (const auto prefix = options.string("profile_prefix")) {
    check(ort().EnableProfiling(native, native_path(*prefix).c_str()));
  }
  if (const auto level = log_level(options)) {
    check(ort().SetSessionLogSeverityLevel(native, *level));
  }
  if (const auto id = options.string("log_id")) {
    check(ort().SetSessionLogId(native, id->c_str()));
  }
}

bool is_tensorrt(const Device& device) { return device.provider->name == "tensorrt"; }

ProviderSettings provider_settings(const Options& options, const SessionSettings& settings) {
  ProviderSettings provider = {options.with_prefix("provider."), settings.stream};
  for (const auto& [key, value] : provider.options) {
    refuse_reserved(key);
  }
  for (const auto& [key, value] : settings.provider_options) {
    if (options.string("provider." + key)) {
      fail(Code::kInvalidArgument, "the provider option '", key,
           "' is also set by one of ortbind's own options; give only one of the two");
    }
    provider.options.emplace_back(key, value);
  }
  if (is_tensorrt(settings.device)) {
    warn_without_engine_cache(provider.options);
  }
  if (settings.most_graphs > 0) {
    provider.options.emplace_back("enable_cuda_graph", "1");
  }
  const auto limit = options.integer("memory_limit", 1, kAnySize);
  if (limit && settings.device.provider == &cuda_provider()) {
    provider.options.emplace_back("gpu_mem_limit", text(*limit));
  }
  return provider;
}

}  // namespace

void refuse_reserved(std::string_view key) {
  const std::string last = lowered(key.substr(key.rfind('.') + 1));
  for (const Reserved& reserved : kReserved) {
    if (last == reserved.key) {
      fail(Code::kInvalidArgument, "'", key, "' cannot be set: ", reserved.advice);
    }
  }
}

SessionSettings read_settings(const Options& options) {
  options.allow_only("session", {"device",
                                 "graph_capture",
                                 "max_graphs",
                                 "stream",
                                 "memory_limit",
                                 "tf32",
                                 "engine_cache",
                                 "timing_cache",
                                 "shape_profile.",
                                 "intra_op_threads",
                                 "inter_op_threads",
                                 "shared_threads",
                                 "parallel_execution",
                                 "optimization",
                                 "optimized_model_path",
                                 "cpu_arena",
                                 "memory_pattern",
                                 "deterministic",
                                 "external_data_dir",
                                 "custom_op_library",
                                 "profile_prefix",
                                 "log_level",
                                 "log_id",
                                 "keep_unreduced",
                                 "reduce.",
                                 "dimension.",
                                 "denotation.",
                                 "config.",
                                 "provider."});
  const bool captures = options.boolean("graph_capture").value_or(false);
  const int64_t most_graphs = options.integer("max_graphs", 1).value_or(kDefaultGraphs);
  const int64_t stream = options.integer("stream", 1, kAnySize).value_or(0);
  const std::optional<bool> tf32 = options.boolean("tf32");
  Pairs for_tensorrt = tensorrt_options(options);

  SessionSettings settings = {open_device(options.string("device").value_or("cpu"))};
  settings.intra_op_threads = options.integer("intra_op_threads", 0, kMostThreads).value_or(0);
  Device& device = settings.device;
  const bool is_cuda = device.provider == &cuda_provider();
  const auto require = [&device](bool asked, bool possible, std::string_view option,
                                 std::string_view needed = "cuda") {
    if (asked && !possible) {
      if (device.reason.empty()) {
        fail(Code::kUnsupported, option, " needs a ", needed, " device, but the session is on ",
             device.name);
      }
      device.reason += text("; ", option, " has no effect there");
    }
    return asked && possible;
  };
  require(options.string("memory_limit").has_value(), is_cuda, "memory_limit");
  if (require(captures, is_cuda, "graph_capture")) {
    settings.most_graphs = most_graphs;
  }
  // Other devices have no TF32 to turn off. TensorRT has, but ORT has no option for that.
  if (tf32 && require(*tf32 || device.provider->on_cuda, is_cuda, "tf32")) {
    settings.provider_options.emplace_back("use_tf32", *tf32 ? "1" : "0");
  }
  if (require(!for_tensorrt.empty(), is_tensorrt(device),
              "engine_cache, timing_cache or shape_profile", "tensorrt")) {
    settings.provider_options = std::move(for_tensorrt);
  }
  if (require(stream != 0, device.provider->on_cuda, "stream")) {
    settings.stream = reinterpret_cast<void*>(stream);  // NOLINT(performance-no-int-to-ptr)
    CudaMemory::from(*device.memory).check_stream(settings.stream);
  }
  return settings;
}

Owned<OrtSessionOptions> native_options(const Options& options, const SessionSettings& settings) {
  auto native = create<OrtSessionOptions>(ort().CreateSessionOptions);
  apply_threads(options, native.get());
  apply_tuning(options, native.get());
  apply_model(options, native.get());
  apply_reporting(options, native.get());
  attach_provider(*settings.device.provider, settings.device.id,
                  provider_settings(options, settings), *native);
  return native;
}

}  // namespace ortbind::core
