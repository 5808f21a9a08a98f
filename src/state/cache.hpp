#pragma once

#include "session/session.hpp"
#include "state/cell_spec.hpp"
#include "state/row_inputs.hpp"
#include "state/supplied_inputs.hpp"

namespace ortbind::core {

/// The bookkeeping of a KV cache: how many tokens each row has, and the inputs that must agree with
/// that. Its tensors are cells like any other state.
class Cache {
 public:
  struct Settings {
    std::shared_ptr<const ModelLayout> layout;
    int64_t max_tokens = 0;
    /// After a reset.
    int64_t batch = 1;
    bool refuses_new_encoder_output = false;
    bool builds_mask_on_gpu = false;
  };

  /// All that changes with the rows.
  struct Contents {
    SequenceLengths lengths;
    RowInputs row_inputs;
    /// What cross-attention was computed from.
    std::weak_ptr<Value> encoder_output;
    /// The caller has given positions in several planes, which the cache cannot continue.
    bool has_own_planes = false;
  };

  /// `specs` are those of its cells.
  Cache(const Session& session, Settings settings, std::span<const CellSpec> specs,
        CopyBatch& copies);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const ModelLayout& layout() const { return *settings_.layout; }
  [[nodiscard]] const Port& tokens_input() const { return *tokens_; }
  [[nodiscard]] const Contents& contents() const { return contents_; }
  [[nodiscard]] const SequenceLengths& lengths() const { return contents_.lengths; }
  [[nodiscard]] bool keeps_shapes() const { return keeps_shapes_; }
  [[nodiscard]] Contents start() const;
  void accept(Contents contents) noexcept { contents_ = std::move(contents); }
  void accept(SequenceLengths lengths) noexcept { contents_.lengths = std::move(lengths); }

  /// Whether it feeds this input if the caller does not.
  [[nodiscard]] bool supplies(const Port& input) const {
    return input.role != Role::kOutput && is_supplied(layout().of(input).role);
  }
  /// Refuses a model that cannot keep rows of different lengths apart.
  void require_padding() const;
  void set_padding(std::span<const int64_t> counts);
  /// Refuses to take over from a cache that is too long or laid out differently.
  void check_can_follow(const Cache& source) const;

  /// Checks the caller's inputs against the cache, and begins a step.
  void begin_step(Request& request, bool strict, const CopyContext& context);
  /// The lengths before that step, with the padding that it brings, and its new tokens.
  [[nodiscard]] const SequenceLengths& step_lengths() const { return step_; }
  [[nodiscard]] int64_t step_tokens() const { return step_tokens_; }
  /// Whether ORT refuses that step for more than one row at a time.
  [[nodiscard]] bool step_is_for_one_row() const;
  /// Whether the model would count the positions of that step with the padding, which a compact
  /// cache does not hold.
  [[nodiscard]] bool step_miscounts_positions() const;
  /// Completes the inputs of that step.
  void supply(Request& request, bool strict, CopyBatch& copies);
  /// For a step that did not come to its end.
  void abandon_step() noexcept { supplied_.forget_contents(); }
  /// Once nothing can fail any more. `lengths` are those after the step.
  void end_step(SequenceLengths lengths) noexcept;

 private:
  [[nodiscard]] int64_t count_tokens(Request& request) const;
  void check_encoder_output(Request& request);
  void check_planes(Request& request);

  const Session* session_;
  Settings settings_;
  const Port* tokens_;
  const Port* mask_;
  const Port* positions_;
  /// Null unless there is cross-attention.
  const Port* encoder_output_ = nullptr;
  /// If not 0, the mask always has this width.
  int64_t fixed_width_ = 0;
  /// The model's tensors have their full size from the start.
  bool has_fixed_size_ = false;
  /// Steps of one token keep all shapes the same, so that one CUDA graph serves them all.
  bool keeps_shapes_ = false;
  SuppliedInputs supplied_;
  Contents contents_;

  SequenceLengths step_;
  int64_t step_tokens_ = 0;
  bool step_has_own_planes_ = false;
};

}  // namespace ortbind::core
