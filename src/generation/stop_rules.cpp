#include "generation/stop_rules.hpp"

#include <algorithm>

namespace ortbind::core {
namespace {

/// The most tokens that both end `answer` and start `sequence`.
size_t overlap_with(std::span<const int64_t> answer, std::span<const int64_t> sequence) {
  size_t count = std::min(answer.size(), sequence.size());
  while (count > 0 && !std::ranges::equal(answer.last(count), sequence.first(count))) {
    --count;
  }
  return count;
}

}  // namespace

StopVerdict apply_stop_rules(const Sampling& sampling, std::span<const int64_t> answer,
                             int64_t room) {
  size_t whole = 0;
  size_t begun = 0;
  for (const TokenIds& sequence : sampling.stop_sequences) {
    const size_t count = overlap_with(answer, sequence);
    size_t& longest = count == sequence.size() ? whole : begun;
    longest = std::max(longest, count);
  }
  if (whole > 0) {
    return {FinishReason::kStopSequence, answer.size() - whole};
  }
  if (std::ranges::count(sampling.stop_tokens, answer.back()) > 0) {
    return {FinishReason::kStopToken, answer.size() - 1};
  }
  if (std::ssize(answer) == sampling.max_new_tokens) {
    return {FinishReason::kMaxNewTokens, answer.size()};
  }
  if (std::ssize(answer) == room) {
    return {FinishReason::kMaxTokens, answer.size()};
  }
  return {FinishReason::kNone, answer.size() - begun};
}

}  // namespace ortbind::core
