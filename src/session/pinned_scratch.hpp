#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/owned.hpp"

namespace ortbind::core {

class Session;

/// Some operators, such as Concat, upload tables of addresses from the session's pinned arena. ORT
/// frees them when the run ends, even if a graph has recorded the upload and repeats it at each
/// replay. The next ordinary run would then write its own tables over them.
class PinnedScratch {
 public:
  /// Make it before the capture.
  explicit PinnedScratch(const Session& session);

  /// After the capture: takes what it has used out of the arena, for the life of the session.
  void keep() const;

 private:
  /// 0 if the allocator does not report it.
  [[nodiscard]] int64_t statistic(std::string_view name) const;

  Owned<OrtAllocator> arena_;
  int64_t allocations_before_;
};

}  // namespace ortbind::core
