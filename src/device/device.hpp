// From the names that users write to providers and memories.
#pragma once

#include <string>
#include <string_view>

#include "device/memory.hpp"
#include "device/provider.hpp"

namespace ortbind::core {

/// A device that is there and works.
struct Device {
  const Provider* provider = nullptr;
  int id = 0;
  /// Canonical, such as "cuda:0".
  std::string name;
  Memory* memory = nullptr;
  /// Why `auto` chose it; empty if it was asked for by name.
  std::string reason;

  /// Whether a run may leave work on a queue that only its own session's later work waits for.
  [[nodiscard]] bool has_queue_per_session() const {
    return memory->kind() == MemoryKind::kOpaque && !provider->has_one_queue;
  }
  /// The memory that ORT means by `info` in a session on this device; null if it is another.
  [[nodiscard]] Memory* memory_for(const OrtMemoryInfo* info) const;
};

/// The error for a device that is not there says what is missing.
Device open_device(std::string_view name);
/// The device whose memory, or pinned memory, `info` is. Anything unknown counts as the CPU's.
Device device_of(const OrtMemoryInfo* info);
Memory& open_memory(std::string_view name);

/// As ortbind_device_list has it.
Pairs list_devices();
void register_plugin(std::string_view name, const std::string& path);

}  // namespace ortbind::core
