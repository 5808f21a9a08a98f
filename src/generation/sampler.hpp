#pragma once

#include "generation/sampling.hpp"

namespace ortbind::core {

/// A token with its logit, or with a number made from that.
struct ScoredToken {
  int64_t id = 0;
  double score = 0;
};

/// The scores of a choice are log-probabilities, where those were asked for.
struct TokenChoice {
  ScoredToken token;
  std::vector<ScoredToken> alternatives;
};

/// Chooses the tokens of one request. Its draws depend only on the seed and on how many came
/// before. It fails for logits that are NaN or plus infinity, and if no token is left to choose.
class Sampler {
 public:
  /// `sampling` must outlive it.
  Sampler(const Sampling& sampling, std::span<const int64_t> prompt);

  /// How many of the largest logits settle the next token. Nothing if that takes them all.
  [[nodiscard]] std::optional<int64_t> candidates_needed() const;

  /// From all logits. `scratch` is only there so that its memory is reused.
  TokenChoice choose(std::span<const float> logits, std::vector<ScoredToken>& scratch);
  /// From at least candidates_needed of the largest, in any order. It changes `candidates`.
  TokenChoice choose_among(std::vector<ScoredToken>& candidates);

 private:
  struct Adjustment {
    double bias = 0;
    bool was_seen = false;
    /// In the answer.
    int64_t count = 0;
  };

  /// `candidates` are in the order of their ids.
  int64_t pick(std::vector<ScoredToken>& candidates);
  void adjust(std::span<ScoredToken> candidates) const;
  void keep_likely(std::vector<ScoredToken>& candidates, double largest) const;
  [[nodiscard]] double next_uniform();

  const Sampling& sampling_;
  bool penalizes_;
  /// No bias or penalty can raise a logit.
  bool only_lowers_;
  std::map<int64_t, Adjustment> adjustments_;
  uint64_t random_state_;
};

[[noreturn]] void fail_for_logit(double logit);

}  // namespace ortbind::core
