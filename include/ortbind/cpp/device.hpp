#ifndef ORTBIND_CPP_DEVICE_HPP
#define ORTBIND_CPP_DEVICE_HPP

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "ortbind/cpp/error.hpp"
#include "ortbind/cpp/handle.hpp"
#include "ortbind/cpp/text.hpp"
#include "ortbind/ortbind.h"

/// A device is a string, such as "cpu", "cuda:1", "webgpu" or "auto".
namespace ortbind::device {

struct Description {
  std::string name;
  std::string provider;
  bool available = false;
  std::string detail;  ///< What it is, or why it is unusable and what to install.
};

[[nodiscard]] inline std::vector<Description> list() {
  std::vector<Description> devices;
  for (const auto& [key, value] : detail::get_pairs(ortbind_device_list)) {
    if (key == "device") {
      devices.emplace_back().name = value;
    } else if (key == "provider") {
      devices.back().provider = value;
    } else if (key == "available") {
      devices.back().available = value == "true";
    } else if (key == "detail") {
      devices.back().detail = value;
    }
  }
  return devices;
}

/// The calling thread's current CUDA GPU, which is the one that "cuda" alone names.
[[nodiscard]] inline int current_gpu() {
  return detail::get<std::int32_t>(ortbind_device_get_current_gpu);
}

inline void set_current_gpu(int id) { check(ortbind_device_set_current_gpu(id)); }

/// Loads a plugin provider for good. `name` and `name:N` are devices afterwards.
inline void register_plugin(const Text& name, const std::filesystem::path& library) {
  check(ortbind_device_register_plugin(name.c_str(), Text(detail::to_utf8(library)).c_str()));
}

}  // namespace ortbind::device

#endif  // ORTBIND_CPP_DEVICE_HPP
