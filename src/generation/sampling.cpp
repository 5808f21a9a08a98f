#include "generation/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "runtime/error.hpp"

namespace ortbind::core {
namespace {

/// `range` says in words what `fits` accepts.
double read_decimal(std::string_view name, std::string_view written, std::string_view range,
                    bool (*fits)(double)) {
  const auto value = parse_decimal(written);
  if (!value || !fits(*value)) {
    fail(Code::kInvalidArgument, name, " must be ", range, ", got '", written, "'");
  }
  return *value;
}

TokenIds read_token_ids(std::string_view name, std::string_view list, int64_t vocabulary) {
  TokenIds ids;
  for (size_t start = 0; !list.empty() && start <= list.size();) {
    const size_t end = std::min(list.find(',', start), list.size());
    const std::string_view item = list.substr(start, end - start);
    const auto id = parse_integer(item);
    if (!id) {
      fail(Code::kInvalidArgument, name, " must be token ids with commas between, but has '", item,
           "'");
    }
    ids.push_back(*id);
    start = end + 1;
  }
  check_token_ids(ids, vocabulary, name);
  return ids;
}

TokenIds read_some_token_ids(std::string_view name, std::string_view list, int64_t vocabulary) {
  if (list.empty()) {
    fail(Code::kInvalidArgument, name, " needs at least one token");
  }
  return read_token_ids(name, list, vocabulary);
}

void read_distribution(const Options& options, Sampling& sampling) {
  const auto read = [&options](const char* name, double& target, const char* range,
                               bool (*fits)(double)) {
    const auto written = options.string(name);
    target = written ? read_decimal(name, *written, range, fits) : target;
    return written.has_value();
  };
  const auto is_finite = [](double value) { return std::isfinite(value); };
  const auto top_k = options.integer("top_k", 0);
  sampling.top_k = top_k.value_or(0);
  const bool has_top_p = read("top_p", sampling.top_p, "above 0 and at most 1",
                              [](double value) { return value > 0 && value <= 1; });
  const bool has_min_p = read("min_p", sampling.min_p, "from 0 to 1",
                              [](double value) { return value >= 0 && value <= 1; });
  // A filter would do nothing to a greedy choice.
  sampling.temperature = top_k || has_top_p || has_min_p ? 1 : 0;
  read("temperature", sampling.temperature, "0 or more",
       [](double value) { return value >= 0 && std::isfinite(value); });
  read("repetition_penalty", sampling.repetition_penalty, "above 0",
       [](double value) { return value > 0 && std::isfinite(value); });
  read("presence_penalty", sampling.presence_penalty, "a finite number", is_finite);
  read("frequency_penalty", sampling.frequency_penalty, "a finite number", is_finite);
}

uint64_t random_seed() {
  std::random_device source;
  return (uint64_t{source()} << 32U) | source();
}

}  // namespace

void check_token_ids(std::span<const int64_t> ids, int64_t vocabulary, std::string_view where) {
  const auto stray =
      std::ranges::find_if(ids, [vocabulary](int64_t id) { return id < 0 || id >= vocabulary; });
  if (stray != ids.end()) {
    fail(Code::kInvalidArgument, where, " has the token id ", *stray, " at index ",
         stray - ids.begin(), ", but the model's vocabulary is 0 to ", vocabulary - 1);
  }
}

Sampling read_sampling(const Options& options, int64_t vocabulary) {
  Sampling sampling;
  read_distribution(options, sampling);
  const auto seed = options.integer("seed", std::numeric_limits<int64_t>::min(),
                                    std::numeric_limits<int64_t>::max());
  if (seed || sampling.temperature > 0) {
    sampling.seed = seed ? static_cast<uint64_t>(*seed) : random_seed();
  }
  for (const auto& [token, bias] : options.with_prefix("logit_bias.")) {
    const TokenIds ids = read_token_ids("a logit_bias", token, vocabulary);
    if (ids.size() != 1) {
      fail(Code::kInvalidArgument, "a logit_bias is for one token, not for '", token, "'");
    }
    sampling.bias[ids.front()] =
        read_decimal("a logit_bias", bias, "a finite number or minus infinity",
                     [](double value) { return value < HUGE_VAL; });
  }
  if (const auto allowed = options.string("allowed_tokens")) {
    TokenIds& ids = sampling.allowed = read_some_token_ids("allowed_tokens", *allowed, vocabulary);
    std::ranges::sort(ids);
    ids.erase(std::ranges::unique(ids).begin(), ids.end());
  }
  sampling.alternatives = options.integer("log_probabilities", 0, ORTBIND_MAX_ALTERNATIVES);
  sampling.max_new_tokens = options.integer("max_new_tokens", 1);
  sampling.stop_tokens =
      read_token_ids("stop_tokens", options.string("stop_tokens").value_or(""), vocabulary);
  for (const std::string& sequence : options.all("stop_sequence")) {
    sampling.stop_sequences.push_back(read_some_token_ids("a stop_sequence", sequence, vocabulary));
  }
  return sampling;
}

}  // namespace ortbind::core
