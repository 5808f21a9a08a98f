#pragma once

#include <onnxruntime_c_api.h>

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/error.hpp"
#include "runtime/loader.hpp"
#include "runtime/options.hpp"

namespace ortbind::core {

/// The process's one ONNX Runtime and its environment. Never unloaded, so nothing can outlive it.
class Runtime {
 public:
  /// Loads it with no options if need be.
  static const Runtime& get() {
    if (!is_loaded()) [[unlikely]] {
      load({});
    }
    return *instance_.load(std::memory_order_acquire);
  }
  static void load(const Options& options);
  static void adopt(const OrtApi* api, int32_t api_version);
  static bool is_loaded() { return instance_.load(std::memory_order_acquire) != nullptr; }

  [[nodiscard]] const OrtLibrary& library() const { return library_; }
  [[nodiscard]] OrtEnv* env() const { return env_; }
  /// ORT's plain host allocator.
  [[nodiscard]] OrtAllocator* allocator() const { return allocator_; }
  /// The providers that this build was compiled with, by ORT's names.
  [[nodiscard]] const std::vector<std::string>& providers() const { return providers_; }

 private:
  Runtime(OrtLibrary library, const Options& options);

  static inline std::atomic<const Runtime*> instance_{nullptr};

  OrtLibrary library_;
  Options options_;
  OrtEnv* env_ = nullptr;
  OrtAllocator* allocator_ = nullptr;
  std::vector<std::string> providers_;
};

inline const OrtApi& ort() { return *Runtime::get().library().api; }

/// Releases `status` and throws it. A failed allocation becomes kOutOfMemory whatever `code` is.
[[noreturn]] void fail_with(OrtStatus* status, Code code, std::string_view context);

inline void check(OrtStatus* status, Code code = Code::kFailed, std::string_view context = {}) {
  if (status != nullptr) [[unlikely]] {
    fail_with(status, code, context);
  }
}

/// Releases `status`, and says whether it was a success.
bool succeeded(OrtStatus* status);

/// The option `log_level`, which the runtime and sessions share.
std::optional<OrtLoggingLevel> log_level(const Options& options);

/// ORT's key/value pairs as text.
Pairs to_pairs(const OrtKeyValuePairs* pairs);

/// Copies and frees a string that ORT allocated with Runtime::allocator().
std::string take_string(char* allocated);

}  // namespace ortbind::core
