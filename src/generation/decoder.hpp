#pragma once

#include "binding/executor.hpp"
#include "generation/decoder_model.hpp"
#include "generation/step_logits.hpp"
#include "state/state.hpp"

namespace ortbind::core {

/// Runs a decoder's steps on any state, and knows nothing of requests or slots.
class Decoder {
 public:
  struct Step {
    State& state;
    /// Several for one row, or one for each row.
    std::span<const int64_t> tokens;
    /// One for each row but those that pad the batch. None if the logits are not needed.
    std::span<Sampler* const> samplers;
    /// For the model's request_inputs.
    std::span<const TensorPtr> inputs;
    /// Its shapes will come again.
    bool repeats = false;
  };

  /// `model` must outlive it.
  Decoder(SessionPtr session, const DecoderModel& model);

  /// If it fails, the state is as it was.
  void run(const Step& step);
  /// Of the last run.
  [[nodiscard]] StepLogits& logits() { return logits_; }

  /// From any thread: fails the run in progress at its next operator, and all later ones.
  void stop() noexcept { options_.stop({}); }
  [[nodiscard]] bool is_stopped() const { return options_.is_stopped(); }

  [[nodiscard]] CopyContext context() { return {.tally = &tally_, .stream = session_->stream()}; }
  [[nodiscard]] const Tally& tally() const { return tally_; }

 private:
  void build_request(const Step& step, int64_t rows);

  SessionPtr session_;
  const DecoderModel& model_;
  Tally tally_;
  RunOptions options_;
  Executor executor_;
  StepLogits logits_;
  TensorPtr tokens_;
  /// For the model's logits_to_keep.
  TensorPtr one_;
  Request request_;
};

}  // namespace ortbind::core
