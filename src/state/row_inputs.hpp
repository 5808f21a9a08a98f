#pragma once

#include <map>

#include "session/model_layout.hpp"
#include "session/request.hpp"

namespace ortbind::core {

/// Keeps the inputs that have an entry for each row of a cache, such as an encoder's mask, in step
/// with its rows. The caller may reorder one by binding or by writing it, before or after the
/// cache, so only its contents tell whether that has been done.
class RowInputs {
 public:
  /// Before each run. If an input still has the order that the rows had, then one of the encoder's
  /// is replaced with a reordered copy, and any other is refused.
  void follow(Request& request, const ModelLayout& layout, int64_t batch, bool strict,
              const CopyContext& context);

  [[nodiscard]] RowInputs reordered(std::span<const int64_t> rows) const;
  /// For another binding, whose stamps mean other things.
  [[nodiscard]] RowInputs forked() const;

 private:
  /// What an input held when it last agreed with the rows.
  struct Record {
    uint64_t stamp = kUnstamped;
    size_t axis = 0;
    /// Never written again. Null if a strict binding could not make the copy.
    TensorPtr contents;
    /// For each row of the cache, its row in `contents`. Empty if they have not moved since.
    std::vector<int64_t> rows;
    /// `contents` in that order, once it was needed.
    TensorPtr followed;
    /// For each row of `contents`, the first that holds the same. Empty until it is needed.
    std::vector<int64_t> first_equal;
  };

  /// True if the input still has the old order, and that makes a difference.
  static bool is_stale(Record& record, const Feed& feed, bool is_encoders,
                       const CopyContext& context);

  std::map<std::string, Record> records_;
};

}  // namespace ortbind::core
