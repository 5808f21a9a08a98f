#include "runtime/options.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "runtime/error.hpp"

namespace ortbind::core {

PairArrays::PairArrays(const Pairs& pairs) {
  for (const auto& [key, value] : pairs) {
    keys.push_back(key.c_str());
    values.push_back(value.c_str());
  }
}

std::optional<int64_t> parse_integer(std::string_view digits) {
  int64_t value = 0;
  const auto [stop, problem] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (problem != std::errc() || stop != digits.data() + digits.size()) {
    return std::nullopt;
  }
  return value;
}

// strtod follows the process's locale, and not every C++ library has from_chars for floats.
std::optional<double> parse_decimal(std::string_view written) {
  const std::string lower = lowered(written);
  std::string_view rest = lower;
  const double sign = rest.starts_with('-') ? -1 : 1;
  rest.remove_prefix(sign < 0 ? 1 : 0);
  if (rest == "inf" || rest == "infinity") {
    return sign * HUGE_VAL;
  }
  if (rest == "nan") {
    return std::nan("");
  }
  std::optional<int64_t> exponent = 0;
  if (const size_t mark = rest.find('e'); mark != std::string_view::npos) {
    exponent = parse_integer(rest.substr(mark + (rest.substr(mark).starts_with("e+") ? 2 : 1)));
    rest = rest.substr(0, mark);
  }
  const size_t point = rest.find('.');
  double digits = 0;
  for (size_t i = 0; i < rest.size(); ++i) {
    if (i != point && (rest[i] < '0' || rest[i] > '9')) {
      return std::nullopt;
    }
    digits = i == point ? digits : (digits * 10) + (rest[i] - '0');
  }
  if (!exponent || rest.empty() || rest == ".") {
    return std::nullopt;
  }
  const size_t decimals = point == std::string_view::npos ? 0 : rest.size() - point - 1;
  const double power = static_cast<double>(*exponent) - static_cast<double>(decimals);
  return sign * (power < 0 ? digits / std::pow(10.0, -power) : digits * std::pow(10.0, power));
}

Options::Options(const char* const* items, int64_t count) {
  if (count < 0 || (count > 0 && items == nullptr)) {
    fail(Code::kInvalidArgument, "options are NULL or their count (", count, ") is negative");
  }
  for (int64_t i = 0; i < count; ++i) {
    const char* key = items[2 * i];
    const char* value = items[(2 * i) + 1];
    if (key == nullptr || value == nullptr) {
      fail(Code::kInvalidArgument, "option ", i, " has a NULL key or value");
    }
    pairs_.emplace_back(key, value);
  }
}

void Options::allow_only(std::string_view owner,
                         std::initializer_list<std::string_view> known) const {
  for (const auto& pair : pairs_) {
    const std::string& key = pair.first;
    const auto matches = [&key](std::string_view name) {
      return name.ends_with('.') ? key.size() > name.size() && key.starts_with(name) : key == name;
    };
    if (std::ranges::none_of(known, matches)) {
      fail(Code::kInvalidArgument, "unknown ", owner, " option '", key, "'; the options are ",
           join(known));
    }
  }
}

std::optional<std::string> Options::string(std::string_view key) const {
  std::optional<std::string> found;
  for (const auto& [name, value] : pairs_) {
    if (name == key) {
      found = value;
    }
  }
  return found;
}

std::optional<bool> Options::boolean(std::string_view key) const {
  const auto position = choice(key, {"false", "true"});
  if (!position) {
    return std::nullopt;
  }
  return *position == 1;
}

std::optional<int64_t> Options::integer(std::string_view key, int64_t least, int64_t most) const {
  const auto digits = string(key);
  if (!digits) {
    return std::nullopt;
  }
  const auto value = parse_integer(*digits);
  if (!value || *value < least || *value > most) {
    fail(Code::kInvalidArgument, "option '", key, "' must be a whole number from ", least, " to ",
         most, ", got '", *digits, "'");
  }
  return value;
}

std::optional<size_t> Options::choice(std::string_view key,
                                      std::initializer_list<std::string_view> choices) const {
  const auto value = string(key);
  if (!value) {
    return std::nullopt;
  }
  const auto* const found = std::ranges::find(choices, *value);
  if (found == choices.end()) {
    fail(Code::kInvalidArgument, "option '", key, "' must be one of ", join(choices), ", got '",
         *value, "'");
  }
  return static_cast<size_t>(found - choices.begin());
}

std::vector<std::string> Options::all(std::string_view key) const {
  std::vector<std::string> values;
  for (const auto& [name, value] : pairs_) {
    if (name == key) {
      values.push_back(value);
    }
  }
  return values;
}

Pairs Options::with_prefix(std::string_view prefix) const {
  Pairs found;
  for (const auto& [name, value] : pairs_) {
    if (name.starts_with(prefix)) {
      const std::string rest = name.substr(prefix.size());
      std::erase_if(found, [&rest](const auto& earlier) { return earlier.first == rest; });
      found.emplace_back(rest, value);
    }
  }
  return found;
}

}  // namespace ortbind::core
