#pragma once

#include "state/state.hpp"

namespace ortbind::core {

/// A KV cache whose rows are sequences of different lengths, which enter and leave one batch.
/// Prefill a sequence alone in `prompt`, place it in a row, and decode all rows together in
/// `batch`. One thread uses it at a time.
class SlotCache {
 public:
  /// Room for `slots` sequences of `max_tokens` each. The options are those of
  /// ortbind_binding_bind_kv_cache, but for the batch. Refuses a model that cannot keep such rows
  /// apart.
  SlotCache(const Session& session, int64_t slots, int64_t max_tokens, const Options& options,
            const CopyContext& context);

  /// A cache of one row. Take it through steps, reset it and truncate it like any other.
  [[nodiscard]] State& prompt() { return prompt_; }
  /// Only for steps, which bring each row the same number of tokens.
  [[nodiscard]] State& batch() { return batch_; }

  [[nodiscard]] int64_t slots() const { return slots_; }
  [[nodiscard]] int64_t rows() const { return lengths().batch(); }
  [[nodiscard]] int64_t tokens_in(int64_t row) const;

  /// Copies the prompt into a new last row, and returns that row. If it fails, nothing has changed.
  int64_t place(const CopyContext& context);
  /// Ends a row. The last row, if it is another, takes its number. If this fails, the contents of
  /// that one row are unspecified, and it can be called again.
  void remove(int64_t row, const CopyContext& context);

 private:
  [[nodiscard]] const SequenceLengths& lengths() const { return batch_.cache()->lengths(); }
  [[nodiscard]] std::vector<State::RowSource> present_rows() const;
  void keep(std::span<const State::RowSource> rows, const CopyContext& context);

  int64_t slots_;
  State prompt_;
  State batch_;
};

}  // namespace ortbind::core
