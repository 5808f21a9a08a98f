// What a request says about choosing its tokens and about when to stop.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "runtime/options.hpp"

namespace ortbind::core {

using TokenIds = std::vector<int64_t>;

struct Sampling {
  /// 0 is greedy.
  double temperature = 0;
  /// 0 is no limit.
  int64_t top_k = 0;
  double top_p = 1;
  double min_p = 0;
  double repetition_penalty = 1;
  double presence_penalty = 0;
  double frequency_penalty = 0;
  uint64_t seed = 0;
  std::map<int64_t, double> bias;
  /// Ascending, and empty if all are allowed.
  TokenIds allowed;
  /// Nothing if no log-probabilities are wanted.
  std::optional<int64_t> alternatives;

  std::optional<int64_t> max_new_tokens;
  TokenIds stop_tokens;
  std::vector<TokenIds> stop_sequences;
};

/// The options are those of ortbind_generator_submit. Without a seed, it draws one.
Sampling read_sampling(const Options& options, int64_t vocabulary);

/// Refuses an id outside [0, vocabulary). `where` is such as "the prompt".
void check_token_ids(std::span<const int64_t> ids, int64_t vocabulary, std::string_view where);

}  // namespace ortbind::core
