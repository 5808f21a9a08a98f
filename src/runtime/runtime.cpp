#include "runtime/runtime.hpp"

#include <mutex>

#include "runtime/exit_guard.hpp"
#include "runtime/lock_order.hpp"
#include "runtime/ort_messages.hpp"
#include "runtime/platform.hpp"
#include "runtime/warning.hpp"

namespace ortbind::core {
namespace {

Mutex<LockRank::kRuntime> loading;

/// For the calls that are made before there is a Runtime.
void check_start(const OrtApi& api, OrtStatus* status) {
  if (status != nullptr) {
    const std::string message = api.GetErrorMessage(status);
    api.ReleaseStatus(status);
    fail(Code::kRuntimeUnavailable, "ONNX Runtime did not start: ", message);
  }
}

OrtEnv* create_env(const OrtApi& api, const Options& options) {
  const OrtLoggingLevel level = log_level(options).value_or(ORT_LOGGING_LEVEL_FATAL);
  const auto intra = options.integer("intra_op_threads", 0);
  const auto inter = options.integer("inter_op_threads", 0);
  OrtEnv* env = nullptr;
  if (!intra && !inter) {
    check_start(api, api.CreateEnv(level, "ortbind", &env));
    return env;
  }
  OrtThreadingOptions* pools = nullptr;
  check_start(api, api.CreateThreadingOptions(&pools));
  const std::unique_ptr<OrtThreadingOptions, decltype(api.ReleaseThreadingOptions)> owner(
      pools, api.ReleaseThreadingOptions);
  check_start(api, api.SetGlobalIntraOpNumThreads(pools, static_cast<int>(intra.value_or(0))));
  check_start(api, api.SetGlobalInterOpNumThreads(pools, static_cast<int>(inter.value_or(1))));
  check_start(api, api.CreateEnvWithGlobalThreadPools(level, "ortbind", pools, &env));
  return env;
}

[[noreturn]] void fail_second_copy(const OrtLibrary& loaded, const std::string& other) {
  fail(Code::kRuntimeUnavailable, "ortbind already uses ONNX Runtime ", loaded.version, " from ",
       loaded.path, ", and cannot also use a second copy from ", other);
}

}  // namespace

Runtime::Runtime(OrtLibrary library, const Options& options)
    : library_(std::move(library)), options_(options), env_(create_env(*library_.api, options)) {
  const OrtApi& api = *library_.api;
  check_start(api, api.GetAllocatorWithDefaultOptions(&allocator_));
  char** names = nullptr;
  int count = 0;
  check_start(api, api.GetAvailableProviders(&names, &count));
  providers_.assign(names, names + count);
  check_start(api, api.ReleaseAvailableProviders(names, count));
  ExitGuard::arm();
}

void Runtime::load(const Options& options) {
  options.allow_only("runtime", {"library", "packaged_library", "log_level", "intra_op_threads",
                                 "inter_op_threads"});
  const auto path = options.string("library");
  const auto level = log_level(options);
  if (level) {
    enable_warnings(*level <= ORT_LOGGING_LEVEL_WARNING);
  }
  const std::scoped_lock lock(loading);
  const Runtime* loaded = instance_.load();
  if (loaded == nullptr) {
    instance_ = new Runtime(find_ort(path, options.string("packaged_library")), options);
    return;
  }
  if (path && *path != loaded->library_.path &&
      !is_same_file(ort_file(*path), loaded->library_.path)) {
    fail_second_copy(loaded->library_, *path);
  }
  for (const char* key : {"intra_op_threads", "inter_op_threads"}) {
    const auto threads = options.integer(key, 0);
    if (threads && threads != loaded->options_.integer(key, 0)) {
      fail(Code::kInvalidState, "'", key, "' must be set before ONNX Runtime is first used");
    }
  }
  if (level) {
    check(ort().UpdateEnvWithCustomLogLevel(loaded->env_, *level));
  }
}

void Runtime::adopt(const OrtApi* api, int32_t api_version) {
  OrtLibrary library = describe_ort(api, api_version);
  const std::scoped_lock lock(loading);
  const Runtime* loaded = instance_.load();
  if (loaded == nullptr) {
    instance_ = new Runtime(std::move(library), {});
  } else if (loaded->library_.api->CreateStatus != api->CreateStatus) {
    fail_second_copy(loaded->library_, library.path);
  }
}

void fail_with(OrtStatus* status, Code code, std::string_view context) {
  std::string message = ort().GetErrorMessage(status);
  ort().ReleaseStatus(status);
  message.erase(message.find_last_not_of(" \n") + 1);
  fail(reports_out_of_memory(message) ? Code::kOutOfMemory : code, context,
       context.empty() ? "" : ": ", message);
}

bool succeeded(OrtStatus* status) {
  if (status != nullptr) {
    ort().ReleaseStatus(status);
  }
  return status == nullptr;
}

std::optional<OrtLoggingLevel> log_level(const Options& options) {
  const auto level = options.choice("log_level", {"verbose", "info", "warning", "error", "fatal"});
  if (!level) {
    return std::nullopt;
  }
  return static_cast<OrtLoggingLevel>(*level);
}

Pairs to_pairs(const OrtKeyValuePairs* pairs) {
  const char* const* keys = nullptr;
  const char* const* values = nullptr;
  size_t count = 0;
  if (pairs != nullptr) {
    ort().GetKeyValuePairs(pairs, &keys, &values, &count);
  }
  Pairs result;
  for (size_t i = 0; i < count; ++i) {
    result.emplace_back(keys[i], values[i]);
  }
  return result;
}

std::string take_string(char* allocated) {
  std::string result = allocated != nullptr ? allocated : "";
  OrtAllocator* allocator = Runtime::get().allocator();
  allocator->Free(allocator, allocated);
  return result;
}

}  // namespace ortbind::core
