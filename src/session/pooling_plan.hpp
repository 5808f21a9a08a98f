// Which axis of an output counts its tokens, and which input says which of them are padding.
#pragma once

#include "session/reduction_syntax.hpp"
#include "session/session.hpp"

namespace ortbind::core {

/// How the columns of a mask line up with the tokens of an output.
enum class MaskColumns : uint8_t {
  kSame,
  /// The mask also covers the tokens of a cache, which come first.
  kLastOnes,
  /// GroupQueryAttention only counts a row's mask, and takes that many tokens from the left.
  kCounted,
};

struct PoolingPlan {
  size_t batch_axis = 0;
  size_t token_axis = 1;
  /// Null if every token counts.
  const Port* mask = nullptr;
  /// The mask is [tokens, batch].
  bool mask_is_transposed = false;
  MaskColumns columns = MaskColumns::kSame;
};

/// `source` is an output of known rank. Refuses what the model leaves in doubt.
PoolingPlan plan_pooling(const Session& model, const Port& source, const ReductionStep& step);

}  // namespace ortbind::core
