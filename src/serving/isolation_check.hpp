// Compares a batch with its requests run alone, to find models whose rows affect each other.
#pragma once

#include "serving/batch_runner.hpp"

namespace ortbind::core {

/// A batch that passes a check vouches only for others of its kind.
struct BatchKind {
  /// Of the row that has the most. The effect of a little padding can pass for rounding.
  enum class Padding : uint8_t { kNone, kUnderAnEighth, kUnderHalf, kMore };

  Padding padding = Padding::kNone;
  /// Copies of one request, or streams whose state is still zeros, could hide that rows affect each
  /// other.
  bool has_distinct_requests = false;
  /// A hash of the inputs that have no batch axis, which may choose another branch of the model.
  size_t shared_inputs = 0;

  [[nodiscard]] bool is_padded() const { return padding != Padding::kNone; }

  static BatchKind of(const BatchLayout& layout, BatchMembers members, BatchShape shape);
};

/// Which batches are checked: all of a kind until enough have passed, and then ever fewer.
class CheckSchedule {
 public:
  enum class Extent : uint8_t { kNone, kSample, kWhole };

  explicit CheckSchedule(const BatchLayout& layout);

  /// Call once for each batch.
  [[nodiscard]] Extent next(BatchKind kind);
  void note_pass(BatchKind kind);
  /// For a batch that failed although each of its requests succeeds alone. Returns true if that has
  /// happened so often, with none of the kind passing, that the model is the cause.
  [[nodiscard]] bool note_failure(BatchKind kind);

 private:
  struct Counts {
    uint64_t batches = 0;
    int64_t passes = 0;
    int64_t failures = 0;
    /// The latest different values of BatchKind::shared_inputs that have passed.
    std::array<size_t, 16> shared_inputs{};
    size_t shared_count = 0;

    [[nodiscard]] bool has_passed_with(size_t hash) const;
  };

  Counts& counts_of(BatchKind kind) {
    return counts_[(2 * static_cast<size_t>(kind.padding)) +
                   (kind.has_distinct_requests ? 1U : 0U)];
  }

  int64_t passes_needed_ = 1;
  std::array<Counts, 8> counts_;
};

/// Runs members alone. Returns an output that differs from theirs in `results` by more than the
/// rounding of floats, or null.
const Port* find_dependent_output(BatchRunner& runner, const BatchLayout& layout,
                                  BatchMembers members, std::span<const BatchResult> results,
                                  CheckSchedule::Extent extent);

}  // namespace ortbind::core
