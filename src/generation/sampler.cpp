#include "generation/sampler.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/error.hpp"

namespace ortbind::core {
namespace {

/// Of equal scores, the lowest id comes first.
bool ranks_before(const ScoredToken& one, const ScoredToken& other) {
  return one.score > other.score || (one.score == other.score && one.id < other.id);
}

/// Leaves the first `count` in rank, in that order.
[[gnu::noinline]] void keep_best(std::vector<ScoredToken>& tokens, size_t count) {
  count = std::min(count, tokens.size());
  std::ranges::partial_sort(tokens, tokens.begin() + static_cast<ptrdiff_t>(count), ranks_before);
  tokens.resize(count);
}

void check_logit(double logit) {
  if (!(logit < HUGE_VAL)) {
    fail_for_logit(logit);
  }
}

void require_a_token(double largest) {
  if (largest == -HUGE_VAL) {
    fail(Code::kFailed, "no token can be chosen: all that are allowed have a logit of minus ",
         "infinity");
  }
}

ScoredToken largest_logit(std::span<const float> logits) {
  size_t best = 0;
  float largest = -HUGE_VALF;
  for (size_t id = 0; id < logits.size(); ++id) {
    // A NaN gets in here too.
    if (!(logits[id] <= largest)) [[unlikely]] {
      check_logit(logits[id]);
      largest = logits[id];
      best = id;
    }
  }
  require_a_token(largest);
  return {static_cast<int64_t>(best), largest};
}

void list_all(std::span<const float> logits, std::vector<ScoredToken>& tokens) {
  tokens.resize(logits.size());
  for (size_t id = 0; id < logits.size(); ++id) {
    tokens[id] = {static_cast<int64_t>(id), logits[id]};
  }
}

double total_score(std::span<const ScoredToken> tokens) {
  double total = 0;
  for (const ScoredToken& token : tokens) {
    total += token.score;
  }
  return total;
}

}  // namespace

void fail_for_logit(double logit) {
  fail(Code::kFailed, "the model gave logits that are ", std::isnan(logit) ? "NaN" : "infinite");
}

Sampler::Sampler(const Sampling& sampling, std::span<const int64_t> prompt)
    : sampling_(sampling),
      penalizes_(sampling.repetition_penalty != 1 || sampling.presence_penalty != 0 ||
                 sampling.frequency_penalty != 0),
      only_lowers_(sampling.repetition_penalty >= 1 && sampling.presence_penalty >= 0 &&
                   sampling.frequency_penalty >= 0),
      random_state_(sampling.seed) {
  for (const auto& [id, bias] : sampling.bias) {
    adjustments_[id].bias = bias;
    only_lowers_ = only_lowers_ && bias <= 0;
  }
  if (sampling.repetition_penalty != 1) {
    for (const int64_t id : prompt) {
      adjustments_[id].was_seen = true;
    }
  }
}

std::optional<int64_t> Sampler::candidates_needed() const {
  const int64_t kept = sampling_.temperature == 0 ? 1 : sampling_.top_k;
  if (kept == 0 || !only_lowers_ || !sampling_.allowed.empty() || sampling_.alternatives) {
    return std::nullopt;
  }
  // Each token that is lowered can make room for one more.
  return kept + std::ssize(adjustments_);
}

TokenChoice Sampler::choose(std::span<const float> logits, std::vector<ScoredToken>& scratch) {
  const ScoredToken largest = largest_logit(logits);
  scratch.clear();
  if (candidates_needed() == 1) {
    scratch.push_back(largest);
  } else if (sampling_.allowed.empty()) {
    list_all(logits, scratch);
  }
  for (const int64_t id : sampling_.allowed) {
    // A model may take ids that it has no logit for.
    scratch.push_back({id, id < std::ssize(logits) ? logits[static_cast<size_t>(id)] : -HUGE_VAL});
  }
  TokenChoice choice = {{pick(scratch), NAN}};
  if (!sampling_.alternatives) {
    return choice;
  }
  double total = 0;
  for (const float logit : logits) {
    total += std::exp(logit - largest.score);
  }
  const double log_total = largest.score + std::log(total);
  choice.token.score = logits[static_cast<size_t>(choice.token.id)] - log_total;
  if (*sampling_.alternatives > 0) {
    list_all(logits, scratch);
    keep_best(scratch, static_cast<size_t>(*sampling_.alternatives));
    for (const ScoredToken& token : scratch) {
      choice.alternatives.push_back({token.id, token.score - log_total});
    }
  }
  return choice;
}

TokenChoice Sampler::choose_among(std::vector<ScoredToken>& candidates) {
  for (const ScoredToken& candidate : candidates) {
    check_logit(candidate.score);
  }
  std::ranges::sort(candidates, {}, &ScoredToken::id);
  return {{pick(candidates), NAN}};
}

void Sampler::adjust(std::span<ScoredToken> candidates) const {
  for (const auto& [id, adjustment] : adjustments_) {
    const auto found = std::ranges::lower_bound(candidates, id, {}, &ScoredToken::id);
    if (found == candidates.end() || found->id != id) {
      continue;
    }
    double& logit = found->score;
    logit += adjustment.bias;
    if (adjustment.was_seen) {
      const double penalty = sampling_.repetition_penalty;
      logit = logit > 0 ? logit / penalty : logit * penalty;
    }
    if (adjustment.count > 0) {
      logit -= sampling_.presence_penalty +
               (sampling_.frequency_penalty * static_cast<double>(adjustment.count));
    }
    if (!(logit < HUGE_VAL)) {
      fail(Code::kInvalidArgument, "the bias and penalties make the logit of token ", id,
           " too large for a number");
    }
  }
}

/// Turns logits into weights, of which the largest is 1, and applies top-p and min-p.
void Sampler::keep_likely(std::vector<ScoredToken>& candidates, double largest) const {
  for (ScoredToken& candidate : candidates) {
    candidate.score = std::exp((candidate.score - largest) / sampling_.temperature);
  }
  const double total = total_score(candidates);
  // Those below this weigh less than 1 - top_p together, so they need not be sorted.
  const double outside = (1 - sampling_.top_p) * total / static_cast<double>(candidates.size());
  const double least = std::max(sampling_.min_p, std::min(outside, 1.0));
  std::erase_if(candidates, [least](const ScoredToken& candidate) {
    return candidate.score < least || candidate.score == 0;
  });
  if (sampling_.top_p < 1) {
    keep_best(candidates, candidates.size());
    size_t kept = 0;
    for (double sum = 0; kept < candidates.size() && sum < sampling_.top_p * total; ++kept) {
      sum += candidates[kept].score;
    }
    candidates.resize(kept);
  }
}

int64_t Sampler::pick(std::vector<ScoredToken>& candidates) {
  adjust(candidates);
  const ScoredToken best = *std::ranges::min_element(candidates, ranks_before);
  require_a_token(best.score);
  int64_t id = best.id;
  if (sampling_.temperature > 0) {
    if (sampling_.top_k > 0) {
      keep_best(candidates, static_cast<size_t>(sampling_.top_k));
    }
    keep_likely(candidates, best.score);
    double left = next_uniform() * total_score(candidates);
    for (size_t i = 0; i < candidates.size() && left >= 0; ++i) {
      id = candidates[i].id;
      left -= candidates[i].score;
    }
  }
  if (penalizes_) {
    Adjustment& adjustment = adjustments_[id];
    adjustment.was_seen = true;
    ++adjustment.count;
  }
  return id;
}

/// SplitMix64, whose first draws are already unrelated for seeds that are neighbours.
double Sampler::next_uniform() {
  uint64_t bits = random_state_ += 0x9E3779B97F4A7C15U;
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
  bits ^= bits >> 31U;
  return static_cast<double>(bits >> 11U) * 0x1p-53;
}

}  // namespace ortbind::core
