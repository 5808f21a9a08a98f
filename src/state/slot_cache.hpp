#pragma once

#include "state/state.hpp"

namespace ortbind::core {

/// A KV cache whose rows are sequences of different lengths, which enter and leave one batch.
/// Prefill a sequence alone in `prompt`, place it in a row, and decode all rows together in
/// `batch`. With one slot, the two are the same and nothing is copied. One thread uses it at a
/// time.
class SlotCache {
 public:
  /// Room for `slots` sequences of `max_tokens` each, or for one if the model cannot keep such rows
  /// apart. The options are those of ortbind_binding_bind_kv_cache, but for the batch.
  SlotCache(const Session& session, int64_t slots, int64_t max_tokens, const Options& options,
            const CopyContext& context);

  [[nodiscard]] int64_t slots() const { return slots_; }
  /// Why it has one slot though more were asked for; else "".
  [[nodiscard]] const std::string& obstacle() const { return obstacle_; }
  [[nodiscard]] int64_t bytes() const { return bytes_; }

  /// A cache of one row, for steps.
  [[nodiscard]] State& prompt() { return prompt_; }
  [[nodiscard]] const State& prompt() const { return prompt_; }
  /// Starts the prompt again, with the first `tokens` of a row of some state, or empty for 0. A
  /// slot must be free.
  void start_prompt(State::RowSource source, int64_t tokens, const CopyContext& context);

  [[nodiscard]] size_t rows() const { return rows_.size(); }
  /// Where a row's state is, until the next call of place or batch.
  [[nodiscard]] State::RowSource row(size_t index) const { return rows_.at(index); }
  /// Copies the prompt into a new last row. If this or batch fails, remove all rows.
  void place(const CopyContext& context);
  /// Ends a row. The last row, if it is another, takes its number. Nothing is copied yet, so that
  /// a cache that grows by Concat is rebuilt once for all the changes between two steps.
  void remove(size_t index) noexcept;
  /// For steps that bring each row one token. For the sake of CUDA graphs it may have more rows,
  /// up to a power of two, whose results mean nothing.
  [[nodiscard]] State& batch(const CopyContext& context);

 private:
  void arrange(std::vector<State::RowSource> sources, const CopyContext& context);

  int64_t slots_;
  std::string obstacle_;
  int64_t bytes_ = 0;
  State prompt_;
  State batch_;
  std::vector<State::RowSource> rows_;
  /// Whether `batch_` has just `rows_`, in their order.
  bool is_arranged_ = true;
};

}  // namespace ortbind::core
