#ifndef ORTBIND_CPP_RUNTIME_HPP
#define ORTBIND_CPP_RUNTIME_HPP

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "ortbind/cpp/error.hpp"
#include "ortbind/cpp/handle.hpp"
#include "ortbind/cpp/options.hpp"
#include "ortbind/cpp/text.hpp"
#include "ortbind/ortbind.h"

struct OrtApi;
struct OrtEnv;

namespace ortbind {

/// ortbind's own version.
[[nodiscard]] inline std::string_view core_version() noexcept {
  return ortbind_library_get_version();
}

/// Bytes that ortbind has copied. Subtract two readings for what was copied between them.
struct Transfers {
  std::int64_t host_to_device = 0;
  std::int64_t device_to_host = 0;
  std::int64_t device_to_device = 0;
  std::int64_t host_to_host = 0;

  [[nodiscard]] std::int64_t total() const noexcept {
    return host_to_device + device_to_host + device_to_device + host_to_host;
  }

  friend Transfers operator-(const Transfers& later, const Transfers& earlier) noexcept {
    return {.host_to_device = later.host_to_device - earlier.host_to_device,
            .device_to_host = later.device_to_host - earlier.device_to_host,
            .device_to_device = later.device_to_device - earlier.device_to_device,
            .host_to_host = later.host_to_host - earlier.host_to_host};
  }

  bool operator==(const Transfers&) const = default;
};

namespace detail {

template <class ReadCounter>
Transfers read_transfers(ReadCounter read) {
  return {.host_to_device = read(ORTBIND_COUNTER_HOST_TO_DEVICE_BYTES),
          .device_to_host = read(ORTBIND_COUNTER_DEVICE_TO_HOST_BYTES),
          .device_to_device = read(ORTBIND_COUNTER_DEVICE_TO_DEVICE_BYTES),
          .host_to_host = read(ORTBIND_COUNTER_HOST_TO_HOST_BYTES)};
}

inline std::int64_t process_counter(std::int32_t counter) {
  return get<std::int64_t>(ortbind_runtime_get_counter, counter);
}

}  // namespace detail

/// The one ONNX Runtime (ORT) of the process, and the counters of the process.
namespace runtime {

struct Description {
  std::string version;
  std::filesystem::path path;
  int api_version = 0;
  std::vector<std::string> providers;
};

struct Native {
  const OrtApi* api = nullptr;
  OrtEnv* env = nullptr;
};

/// Loads ORT. Optional: the first call that needs it loads it. See `ortbind_runtime_load`.
inline void load(const Options& options = {}) {
  const detail::FlatOptions flat(options);
  check(ortbind_runtime_load(flat.data(), flat.count()));
}

/// Uses the ORT that the program links: `adopt(Ort::GetApi(), ORT_API_VERSION)`.
inline void adopt(const OrtApi& api, int api_version) {
  check(ortbind_runtime_adopt(&api, api_version));
}

[[nodiscard]] inline Description describe() {
  Description description;
  for (const auto& [key, value] : detail::get_pairs(ortbind_runtime_describe)) {
    if (key == "version") {
      description.version = value;
    } else if (key == "path") {
      description.path = detail::to_path(value);
    } else if (key == "api_version") {
      description.api_version = std::stoi(value);
    } else if (key == "providers") {
      for (std::size_t start = 0; start < value.size();) {
        const std::size_t end = std::min(value.find(',', start), value.size());
        description.providers.push_back(value.substr(start, end - start));
        start = end + 1;
      }
    }
  }
  return description;
}

/// Valid for the life of the process.
[[nodiscard]] inline Native native() {
  void* api = nullptr;
  void* env = nullptr;
  check(ortbind_runtime_get_native(&api, &env));
  return {.api = static_cast<const OrtApi*>(api), .env = static_cast<OrtEnv*>(env)};
}

/// Every byte that ortbind has copied in this process.
[[nodiscard]] inline Transfers transfers() {
  return detail::read_transfers(detail::process_counter);
}

/// Includes objects that only a parent, a child or a run keeps alive.
[[nodiscard]] inline std::int64_t live_objects() {
  return detail::process_counter(ORTBIND_COUNTER_LIVE_OBJECTS);
}

/// Of tensors and buffers, except wrapped ones.
[[nodiscard]] inline std::int64_t live_bytes() {
  return detail::process_counter(ORTBIND_COUNTER_LIVE_BYTES);
}

/// How many tensors and buffers ortbind has allocated.
[[nodiscard]] inline std::int64_t allocations() {
  return detail::process_counter(ORTBIND_COUNTER_ALLOCATIONS);
}

}  // namespace runtime
}  // namespace ortbind

#endif  // ORTBIND_CPP_RUNTIME_HPP
