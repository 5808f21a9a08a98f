// Decides, from a model's layout and the user's options, how each tensor of state is kept.
#pragma once

#include "session/session.hpp"

namespace ortbind::core {

/// Each has a class of its own, which says what it is.
enum class CellKind : uint8_t {
  kRecurrent,
  kUnbounded,
  kCrossAttention,
  kGrowing,
  kInPlace,
  kFixedSize,
};

/// One output that feeds one input.
struct CellSpec {
  const Port* output = nullptr;
  const Port* input = nullptr;
  CellKind kind = CellKind::kRecurrent;
  /// The axis that grows or counts tokens, unless it is recurrent.
  size_t token_axis = 0;
  std::optional<size_t> batch_axis;
  /// Its shape after a reset, which holds no tokens.
  Shape start;
  /// What it holds then; null for zeros. No one else has it, so it never changes.
  TensorPtr initial;
  /// The first run may broadcast `initial` to another shape.
  bool takes_shape_from_run = false;
  /// Whether bind_kv_cache declared it.
  bool in_cache = false;

  // Of an attention cache.
  /// The tokens that a row has room for, and the least that the model accepts.
  int64_t capacity = 0;
  int64_t least_capacity = 0;
  /// The model drops a row's oldest tokens when it is full.
  bool slides = false;
  /// The model's kernel may leave part of its output unwritten.
  bool leaves_gaps = false;
  /// The model may read past a row's length, so nothing but zeros may lie there.
  bool is_read_whole = false;

  [[nodiscard]] bool is_attention() const { return kind >= CellKind::kGrowing; }
  /// The least capacity that does for a row of `tokens`.
  [[nodiscard]] int64_t capacity_for(int64_t tokens) const {
    return std::min(capacity, std::max(least_capacity, tokens));
  }
  [[nodiscard]] int64_t batch() const { return batch_axis ? start[*batch_axis] : 1; }
};

/// `initial` may be null. The options are those of ortbind_binding_bind_state.
CellSpec state_spec(const Session& session, const Port& output, const Port& input,
                    const TensorPtr& initial, const Options& options);
/// The options are those of ortbind_binding_bind_kv_cache.
std::vector<CellSpec> cache_specs(const Session& session, const ModelLayout& layout,
                                  int64_t max_tokens, const Options& options);

// What those two share.
void check_pair(const Port& output, const Port& input);
void check_dimension_names(const Session& session, const Options& options);
/// Sets `spec.start` from axes whose sizes are known, but for those of the tokens and the batch.
void choose_start(CellSpec& spec, const PortAxes& axes, const Options& options);

}  // namespace ortbind::core
