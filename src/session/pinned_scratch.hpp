#pragma once

#include <cstdint>

#include "runtime/owned.hpp"

namespace ortbind::core {

class Session;

/// Some operators, such as Concat, upload tables of addresses from the session's pinned arena.
/// Before 1.30, ORT frees them when the run ends, even if a graph has recorded the upload and
/// repeats it at each replay. The next ordinary run would then write its own tables over them.
class PinnedScratch {
 public:
  /// Make it before the capture.
  explicit PinnedScratch(const Session& session);

  /// After the capture: takes what it has used out of the arena, for the life of the session.
  void keep() const;

 private:
  /// Null with a version that keeps the tables itself.
  Owned<OrtAllocator> arena_;
  int64_t allocations_before_ = 0;
};

}  // namespace ortbind::core
