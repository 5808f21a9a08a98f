#pragma once

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ortbind::core {

using Pairs = std::vector<std::pair<std::string, std::string>>;

/// Pairs as the two arrays that ORT takes. They point into `pairs`.
struct PairArrays {
  explicit PairArrays(const Pairs& pairs);

  std::vector<const char*> keys;
  std::vector<const char*> values;
};

/// A whole decimal number, or nothing.
std::optional<int64_t> parse_integer(std::string_view digits);
/// A number such as -0.5, 1e-3 or inf, or nothing.
std::optional<double> parse_decimal(std::string_view written);

/// Key/value options from the C ABI. Where a key repeats, the last value counts.
class Options {
 public:
  Options() = default;
  explicit Options(Pairs pairs) : pairs_(std::move(pairs)) {}
  /// `items` holds 2 * `count` strings.
  Options(const char* const* items, int64_t count);

  /// Refuses any other key. A known key that ends in a dot is a prefix.
  void allow_only(std::string_view owner, std::initializer_list<std::string_view> known) const;

  [[nodiscard]] std::optional<std::string> string(std::string_view key) const;
  [[nodiscard]] std::optional<bool> boolean(std::string_view key) const;
  [[nodiscard]] std::optional<int64_t> integer(
      std::string_view key, int64_t least,
      int64_t most = std::numeric_limits<int32_t>::max()) const;
  /// The position of the value among `choices`.
  [[nodiscard]] std::optional<size_t> choice(std::string_view key,
                                             std::initializer_list<std::string_view> choices) const;
  [[nodiscard]] std::vector<std::string> all(std::string_view key) const;
  /// The options that start with `prefix`, without it.
  [[nodiscard]] Pairs with_prefix(std::string_view prefix) const;

 private:
  Pairs pairs_;
};

}  // namespace ortbind::core
