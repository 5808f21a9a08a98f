// The expressions of the session option reduce.NAME, such as "normalize(mean(hidden, mask))".
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ortbind::core {

enum class Reducer : uint8_t { kMean, kFirst, kLast, kNormalize, kArgmax, kTopK };

struct ReductionStep {
  Reducer reducer = Reducer::kMean;
  /// For pooling: the name of the mask, or "none"; empty if it is not given.
  std::string mask;
  /// For pooling, the token axis; for top_k, k.
  std::optional<int64_t> number;

  [[nodiscard]] bool pools() const { return reducer <= Reducer::kLast; }
  [[nodiscard]] bool ranks() const { return reducer >= Reducer::kArgmax; }
  [[nodiscard]] std::string_view name() const;
};

struct Reduction {
  /// An output of the model; empty for its first.
  std::string source;
  /// From the innermost on. At least one; at most one pools, and only the last may rank.
  std::vector<ReductionStep> steps;
};

/// A name runs to the next comma or closing bracket, unless it is one of `port_names`, which may
/// hold any character.
Reduction parse_reduction(std::string_view expression, std::span<const std::string> port_names);

}  // namespace ortbind::core
