// Any options are either refused or read as they were written. The input is keys and values with a
// NUL after each.
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "require.hpp"
#include "runtime/error.hpp"
#include "runtime/options.hpp"

namespace {

namespace core = ortbind::core;
using ortbind::test::require;

bool is_refused(const std::function<void()>& read) {
  try {
    read();
  } catch (const core::Error& error) {
    require(error.code() == core::Code::kInvalidArgument);
    return true;
  }
  return false;
}

/// By the C library, without the spaces and plus sign that it would skip.
std::optional<std::int64_t> reference_integer(const std::string& text) {
  char* end = nullptr;
  errno = 0;
  const std::int64_t value = std::strtoll(text.c_str(), &end, 10);
  const bool plain = text.find_first_not_of("-0123456789") == std::string::npos;
  return plain && !text.empty() && *end == '\0' && errno == 0 ? std::optional(value) : std::nullopt;
}

void check_value(const core::Options& options, const std::string& key, const std::string& value) {
  const auto number = reference_integer(value);
  require(options.string(key) == value && options.all(key).back() == value);
  require(core::parse_integer(value) == number);
  require(is_refused([&] { require(options.integer(key, -5, 1000) == number); }) ==
          (!number || *number < -5 || *number > 1000));
  require(is_refused([&] { require(options.boolean(key) == (value == "true")); }) ==
          (value != "true" && value != "false"));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(data, data + size);
  std::vector<const char*> items;
  for (std::size_t start = 0; start <= size; start += std::string(items.back()).size() + 1) {
    items.push_back(text.c_str() + start);
  }
  const core::Options options(items.data(), std::ssize(items) / 2);

  std::map<std::string, std::string> last;
  for (std::size_t i = 0; i + 1 < items.size(); i += 2) {
    last[items[i]] = items[i + 1];
  }
  bool all_known = true;
  std::size_t prefixed = 0;
  for (const auto& [key, value] : last) {
    check_value(options, key, value);
    all_known = all_known && (key == "a" || (key.starts_with("b.") && key != "b."));
    prefixed += key.starts_with("b.") ? 1 : 0;
  }
  require(is_refused([&] { options.allow_only("test", {"a", "b."}); }) != all_known);
  require(options.with_prefix("b.").size() == prefixed);
  for (const auto& [rest, value] : options.with_prefix("b.")) {
    require(last.at("b." + rest) == value);
  }
  return 0;
}
