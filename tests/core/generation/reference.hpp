#ifndef ORTBIND_TESTS_CORE_GENERATION_REFERENCE_HPP
#define ORTBIND_TESTS_CORE_GENERATION_REFERENCE_HPP

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>

#include "state/decoding.hpp"
#include "support/support.hpp"

namespace ortbind::test {

/// In the models "poisoned_*" and "decoder_brittle".
inline constexpr std::int64_t kPoison = kVocabulary - 1;

/// The logits of the last `count` tokens of a sequence, from one plain run of it alone.
using Reference = std::function<Floats(const Longs& tokens, std::int64_t count)>;

inline Reference plain(std::string_view model = "decoder_concat") {
  return [decoder = std::make_shared<PlainDecoder>(model)](const Longs& tokens, auto count) {
    return decoder->logits({tokens}, count);
  };
}

/// Reports all logits, as log-probabilities, and never chooses the poison.
inline Sampling telling(std::int64_t tokens) {
  return {.max_new_tokens = tokens,
          .logit_bias = {{kPoison, -HUGE_VAL}},
          .log_probabilities = kVocabulary};
}

/// The tokens made, also if the generation then failed.
inline std::vector<Token> tokens_of(const Generation& generation) {
  std::vector<Token> tokens;
  error_of([&] {
    for (const Token& token : generation) {
      tokens.push_back(token);
    }
  });
  return tokens;
}

/// Whether each token is among the `top_k` likeliest but the poison, and has the reference's
/// log-probabilities if it has any.
inline ::testing::AssertionResult agrees(const Reference& reference, Longs sequence,
                                         const std::vector<Token>& answer, std::size_t top_k = 1,
                                         float tolerance = 2e-4F) {
  for (const Token& token : answer) {
    sequence.push_back(token.id);
  }
  if (answer.empty()) {
    return ::testing::AssertionFailure() << "the answer is empty";
  }
  sequence.pop_back();
  const Floats all = reference(sequence, std::ssize(answer));
  for (std::size_t index = 0; index < answer.size(); ++index) {
    const Token& token = answer[index];
    const auto logits = std::span(all).subspan(index * kVocabulary, kVocabulary);
    Floats ranked(logits.begin(), logits.end() - 1);
    std::ranges::sort(ranked, std::greater());
    if (logits[static_cast<std::size_t>(token.id)] < ranked[top_k - 1] - tolerance) {
      return ::testing::AssertionFailure() << "token " << index << " is the unlikely " << token.id;
    }
    double total = 0;
    for (const float logit : logits) {
      total += std::exp(logit);
    }
    for (const Token& other : token.alternatives) {
      const double expected = logits[static_cast<std::size_t>(other.id)] - std::log(total);
      if (const bool close = std::abs(other.log_probability - expected) <= tolerance; !close) {
        return ::testing::AssertionFailure() << "at token " << index << ", " << other.id << " has "
                                             << other.log_probability << ", not " << expected;
      }
    }
  }
  return ::testing::AssertionSuccess();
}

}  // namespace ortbind::test

#endif  // ORTBIND_TESTS_CORE_GENERATION_REFERENCE_HPP
