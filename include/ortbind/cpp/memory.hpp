#ifndef ORTBIND_CPP_MEMORY_HPP
#define ORTBIND_CPP_MEMORY_HPP

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "ortbind/cpp/error.hpp"
#include "ortbind/cpp/handle.hpp"
#include "ortbind/cpp/text.hpp"
#include "ortbind/ortbind.h"

struct OrtMemoryInfo;

namespace ortbind {

/// Where tensors live. Tensors belong to a memory, not to a session, and may outlive this object.
class Memory : public Handle<ortbind_memory_close> {
 public:
  using Handle::Handle;

  /// `name` is a device, for its own memory, or "cuda-pinned" or "cuda-pinned:N".
  explicit Memory(const Text& name)
      : Handle(kAdopt, detail::get<ortbind_memory>(ortbind_memory_open, name.c_str())) {}

  /// Ordinary host memory. It costs no call.
  [[nodiscard]] static Memory cpu() noexcept { return {kAdopt, 0}; }

  /// Canonical, such as "cuda:0", and valid for the life of the process.
  [[nodiscard]] std::string_view name() const {
    const char* name = nullptr;
    std::int32_t host_accessible = 0;
    check(ortbind_memory_describe(handle(), &name, &host_accessible));
    return name;
  }

  [[nodiscard]] bool is_host_accessible() const {
    const char* name = nullptr;
    return detail::get<std::int32_t>(ortbind_memory_describe, handle(), &name) != 0;
  }

  /// Allocations that would take the live bytes here past `bytes` fail; 0 lifts the limit.
  void set_limit(std::int64_t bytes) const { check(ortbind_memory_set_limit(handle(), bytes)); }

  /// Gives the unused part of the arena back to the driver.
  void shrink() const { check(ortbind_memory_shrink(handle())); }

  /// "live_bytes", "limit", and what ORT's allocator reports.
  [[nodiscard]] std::map<std::string, std::int64_t> statistics() const {
    return detail::to_integers(detail::get_pairs(ortbind_memory_get_statistics, handle()));
  }

  /// Valid for the life of the process.
  [[nodiscard]] const OrtMemoryInfo* native() const {
    return static_cast<OrtMemoryInfo*>(detail::get<void*>(ortbind_memory_get_native, handle()));
  }

  friend bool operator==(const Memory& left, const Memory& right) {
    return left.name() == right.name();
  }
};

}  // namespace ortbind

#endif  // ORTBIND_CPP_MEMORY_HPP
