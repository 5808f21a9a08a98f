#pragma once

#include "generation/sampling.hpp"
#include "ortbind/ortbind.h"

namespace ortbind::core {

enum class FinishReason : uint8_t {
  kNone = ORTBIND_FINISH_NONE,
  kStopToken = ORTBIND_FINISH_STOP_TOKEN,
  kStopSequence = ORTBIND_FINISH_STOP_SEQUENCE,
  kMaxNewTokens = ORTBIND_FINISH_MAX_NEW_TOKENS,
  kMaxTokens = ORTBIND_FINISH_MAX_TOKENS,
  kCancelled = ORTBIND_FINISH_CANCELLED,
  kTimedOut = ORTBIND_FINISH_TIMED_OUT,
  kFailed = ORTBIND_FINISH_FAILED,
};

struct StopVerdict {
  FinishReason reason = FinishReason::kNone;
  /// How many of the tokens are sure to be part of the answer. The others stopped it, or may be the
  /// start of a stop sequence.
  size_t settled = 0;
};

/// Call it after each new token. `room` is what max_tokens leaves for the answer.
StopVerdict apply_stop_rules(const Sampling& sampling, std::span<const int64_t> answer,
                             int64_t room);

}  // namespace ortbind::core
