#pragma once

#include "binding/top_tokens.hpp"
#include "generation/sampler.hpp"

namespace ortbind::core {

/// Brings to the host what the samplers need of one run's logits, and no more.
class StepLogits {
 public:
  StepLogits(const Session& session, ElementType type) : top_tokens_(session, type) {}

  /// `logits` have `rows` rows of `tokens` each, or only of the last. There is a sampler for each
  /// row but those that pad the batch, which come last. It returns once the logits are there.
  void fetch(TensorPtr logits, int64_t rows, int64_t tokens, std::span<Sampler* const> samplers,
             const CopyContext& context);
  /// With the sampler that fetch had for this row.
  TokenChoice choose(size_t row, Sampler& sampler);
  /// Lets go of the logits.
  void clear() noexcept { logits_.reset(); }

 private:
  [[nodiscard]] bool takes_candidates(const Sampler& sampler) const;
  [[nodiscard]] bool is_readable_in_place() const;
  [[nodiscard]] int64_t start_of(size_t row) const;

  TopTokens top_tokens_;
  TensorPtr logits_;
  int64_t width_ = 0;
  /// The elements from one row to the next.
  int64_t stride_ = 0;
  std::vector<TopTokens::Row> candidates_;
  /// The last logits of each row that needs them all, unless they can be read in place.
  std::vector<float> copies_;
  std::vector<ScoredToken> scratch_;
};

}  // namespace ortbind::core
