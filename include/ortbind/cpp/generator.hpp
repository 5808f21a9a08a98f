#ifndef ORTBIND_CPP_GENERATOR_HPP
#define ORTBIND_CPP_GENERATOR_HPP

#include <chrono>
#include <cstdint>
#include <limits>
#include <locale>
#include <map>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include "ortbind/cpp/batcher.hpp"
#include "ortbind/cpp/generation.hpp"
#include "ortbind/cpp/options.hpp"
#include "ortbind/cpp/session.hpp"
#include "ortbind/cpp/statistics.hpp"
#include "ortbind/ortbind.h"

namespace ortbind {

// NOLINTBEGIN(readability-redundant-member-init): without them, GCC warns of each field left out

/// How one request chooses its tokens and when it stops: `{.max_new_tokens = 64, .top_p = 0.9}`.
/// It is greedy by default. ortbind_generator_submit says what each field does.
struct Sampling {
  std::optional<std::int64_t> max_new_tokens = {};
  std::optional<double> temperature = {};
  std::optional<std::int64_t> top_k = {};
  std::optional<double> top_p = {};
  std::optional<double> min_p = {};
  std::optional<double> repetition_penalty = {};
  std::optional<double> presence_penalty = {};
  std::optional<double> frequency_penalty = {};
  std::map<std::int64_t, double> logit_bias = {};
  std::optional<std::vector<std::int64_t>> allowed_tokens = {};
  std::optional<std::int64_t> seed = {};
  std::vector<std::int64_t> stop_tokens = {};
  std::vector<std::vector<std::int64_t>> stop_sequences = {};
  /// How many alternatives to report; 0 for only the log-probability of the chosen token.
  std::optional<std::int64_t> log_probabilities = {};
  std::string prefix_key = {};
};

// NOLINTEND(readability-redundant-member-init)

namespace detail {

inline std::string option_text(std::int64_t number) { return std::to_string(number); }

inline std::string option_text(double number) {
  std::ostringstream stream;
  stream.imbue(std::locale::classic());
  stream.precision(std::numeric_limits<double>::digits10);
  stream << number;
  return stream.str();
}

inline std::string option_text(const std::vector<std::int64_t>& ids) {
  std::string list;
  for (const std::int64_t id : ids) {
    list += (list.empty() ? "" : ",") + std::to_string(id);
  }
  return list;
}

inline Options with_sampling(Options options, const Sampling& sampling) {
  const auto add = [&options](const char* key, const auto& value) {
    if (value) {
      options.add(key, option_text(*value));
    }
  };
  add("max_new_tokens", sampling.max_new_tokens);
  add("temperature", sampling.temperature);
  add("top_k", sampling.top_k);
  add("top_p", sampling.top_p);
  add("min_p", sampling.min_p);
  add("repetition_penalty", sampling.repetition_penalty);
  add("presence_penalty", sampling.presence_penalty);
  add("frequency_penalty", sampling.frequency_penalty);
  add("allowed_tokens", sampling.allowed_tokens);
  add("seed", sampling.seed);
  add("log_probabilities", sampling.log_probabilities);
  for (const auto& [id, bias] : sampling.logit_bias) {
    options.add("logit_bias." + std::to_string(id), option_text(bias));
  }
  for (const auto& sequence : sampling.stop_sequences) {
    options.add("stop_sequence", option_text(sequence));
  }
  if (!sampling.stop_tokens.empty()) {
    options.add("stop_tokens", option_text(sampling.stop_tokens));
  }
  if (!sampling.prefix_key.empty()) {
    options.add("prefix_key", sampling.prefix_key);
  }
  return options;
}

}  // namespace detail

/// What a generator has done since it was made.
struct GeneratorStatistics {
  RequestCounts requests;
  std::int64_t slots_in_use = 0;
  std::int64_t prompt_tokens = 0;
  std::int64_t cached_tokens = 0;     ///< Those of the prompts that prefix reuse skipped.
  std::int64_t generated_tokens = 0;  ///< Stop tokens included.
  std::int64_t prefix_hits = 0;       ///< The requests that skipped any token.
  std::int64_t prefix_cache_bytes = 0;
  std::int64_t graph_replays = 0;
  std::int64_t busy_us = 0;  ///< The time spent on steps.
  Distribution batch_rows;   ///< The requests in each decode step.
  Distribution first_token_us;
  Distribution between_tokens_us;

  /// For each second of steps, prefill included; 0 before any.
  [[nodiscard]] double tokens_per_second() const {
    const std::chrono::duration<double> busy = std::chrono::microseconds(busy_us);
    return busy_us == 0 ? 0 : static_cast<double>(generated_tokens) / busy.count();
  }
};

/// Generates tokens for any number of threads, whose requests join and leave one batch.
///
/// Closing or destroying it ends every open Generation with Code::kCancelled.
class Generator : public Handle<ortbind_generator_close> {
 public:
  using Handle::Handle;

  /// The values in effect, which the model may have lowered.
  struct Description {
    std::int64_t max_sequences = 0;
    std::int64_t max_tokens = 0;
    std::int64_t vocabulary_size = 0;
    std::int64_t cache_bytes = 0;
    /// Empty unless the model or the device takes one request at a time.
    std::string unbatched_because;
  };

  /// The options are those of ortbind_generator_create.
  explicit Generator(const Session& session, const Options& options = {})
      : Handle(kAdopt, create(session, detail::FlatOptions(options))) {}

  /// Queues a request, or throws for a bad one. `options` are its priority, timeout_us and
  /// wait_for_room_us.
  [[nodiscard]] Generation submit(const std::vector<std::int64_t>& prompt,
                                  const Sampling& sampling = {},
                                  const Options& options = {}) const {
    return submit_with({}, prompt, sampling, options);
  }

  /// The same with the model's other inputs, such as an encoder's output, which are copied.
  [[nodiscard]] Generation submit_with(const RequestInputs& inputs,
                                       const std::vector<std::int64_t>& prompt,
                                       const Sampling& sampling = {},
                                       const Options& options = {}) const {
    const Options all = detail::with_sampling(options, sampling);
    const detail::FlatOptions flat(all);
    return detail::make<Generation>(ortbind_generator_submit, handle(), prompt.data(),
                                    std::ssize(prompt), inputs.names(), inputs.values(),
                                    inputs.count(), flat.data(), flat.count());
  }

  [[nodiscard]] Description describe() const {
    const detail::StatisticsReader facts(detail::get_pairs(ortbind_generator_describe, handle()));
    return {.max_sequences = facts.number("max_sequences"),
            .max_tokens = facts.number("max_tokens"),
            .vocabulary_size = facts.number("vocabulary_size"),
            .cache_bytes = facts.number("cache_bytes"),
            .unbatched_because = facts.text("unbatched_because")};
  }

  [[nodiscard]] GeneratorStatistics statistics() const {
    const detail::StatisticsReader all(
        detail::get_pairs(ortbind_generator_get_statistics, handle()));
    return {.requests = all.requests(),
            .slots_in_use = all.number("slots_in_use"),
            .prompt_tokens = all.number("prompt_tokens"),
            .cached_tokens = all.number("cached_tokens"),
            .generated_tokens = all.number("generated_tokens"),
            .prefix_hits = all.number("prefix_hits"),
            .prefix_cache_bytes = all.number("prefix_cache_bytes"),
            .graph_replays = all.number("graph_replays"),
            .busy_us = all.number("busy_us"),
            .batch_rows = all.distribution("batch_rows"),
            .first_token_us = all.distribution("first_token_us"),
            .between_tokens_us = all.distribution("between_tokens_us")};
  }

 private:
  static ortbind_generator create(const Session& session, const detail::FlatOptions& options) {
    return detail::get<ortbind_generator>(ortbind_generator_create, session.handle(),
                                          options.data(), options.count());
  }
};

}  // namespace ortbind

#endif  // ORTBIND_CPP_GENERATOR_HPP
