#pragma once

#include <functional>

#include "device/memory.hpp"
#include "runtime/builtin_graph.hpp"

namespace ortbind::core {

/// Adds a device's provider to session options.
using Attach = std::function<void(OrtSessionOptions&)>;

/// A built-in graph on a device.
BuiltinSession open_builtin(const std::string& model, const Attach& attach);

/// Waits for all the work that a session has given to its device. The caller owns the status.
OrtStatus* wait_for_session(OrtSession* session);

/// One of a session's allocators. An allocator dies with its session, so ortbind's own tensors
/// come from a one-node session per device, its allocator session, which outlives all the user's
/// sessions.
class DeviceAllocator {
 public:
  DeviceAllocator(const BuiltinSession& allocator_session, const OrtMemoryInfo* info);

  [[nodiscard]] const OrtMemoryInfo* info() const { return allocator_->Info(allocator_.get()); }
  [[nodiscard]] OrtAllocator* native() const { return allocator_.get(); }
  [[nodiscard]] Pairs statistics() const { return statistics_of(allocator_.get()); }

  /// `memory` is named in the error.
  [[nodiscard]] void* allocate(int64_t bytes, const Memory& memory) const;
  void release(void* data) const;

 private:
  Owned<OrtAllocator> allocator_;
};

}  // namespace ortbind::core
