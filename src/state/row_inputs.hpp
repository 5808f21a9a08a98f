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

  /// `last_stamp` is that of the binding's newest input.
  [[nodiscard]] RowInputs reordered(std::span<const int64_t> rows, uint64_t last_stamp) const;
  /// For another binding, which has stamps of its own.
  [[nodiscard]] RowInputs forked(uint64_t last_stamp) const;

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

  /// True if the input still has an old order, and that makes a difference.
  bool is_stale(Record& record, const Feed& feed, bool is_encoders,
                const CopyContext& context) const;

  std::map<std::string, Record> records_;
  /// Inputs with stamps up to this one were bound before the rows last moved.
  uint64_t moved_after_ = kUnstamped;
};

}  // namespace ortbind::core
