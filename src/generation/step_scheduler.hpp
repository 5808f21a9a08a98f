#pragma once

#include <algorithm>
#include <cstdint>

namespace ortbind::core {

/// Decides what a generator does next. It sees only counts.
///
/// One prompt at a time is prefilled. Between two decode steps there are at most `chunk` prompt
/// tokens: one chunk of a long prompt, or several short prompts. A chunk is never cut short to fit,
/// since each run reads all the weights, and so a prompt's chunks do not depend on the load.
class StepScheduler {
 public:
  struct Load {
    bool has_waiting = false;
    /// Sequences that are being decoded.
    int64_t rows = 0;
    /// What is left of the prompt that is being prefilled; 0 if there is none.
    int64_t prompt_tokens = 0;
  };

  enum class Action : uint8_t { kRest, kAdmit, kPrefill, kDecode };

  struct Step {
    Action action = Action::kRest;
    /// To prefill.
    int64_t tokens = 0;

    bool operator==(const Step&) const = default;
  };

  StepScheduler(int64_t slots, int64_t chunk) : slots_(slots), chunk_(chunk), budget_(chunk) {}

  [[nodiscard]] Step next(const Load& load) {
    if (load.rows == 0) {
      budget_ = chunk_;
    }
    if (load.prompt_tokens == 0 && load.has_waiting && load.rows < slots_ && budget_ > 0) {
      return {Action::kAdmit};
    }
    if (const int64_t tokens = std::min(load.prompt_tokens, chunk_);
        tokens > 0 && tokens <= budget_) {
      budget_ -= tokens;
      return {Action::kPrefill, tokens};
    }
    budget_ = chunk_;
    return {load.rows > 0 ? Action::kDecode : Action::kRest};
  }

 private:
  int64_t slots_;
  int64_t chunk_;
  /// The prompt tokens that may still come before the next decode step.
  int64_t budget_;
};

}  // namespace ortbind::core
