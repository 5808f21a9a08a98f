#ifndef ORTBIND_CPP_TEXT_HPP
#define ORTBIND_CPP_TEXT_HPP

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ortbind/cpp/error.hpp"
#include "ortbind/ortbind.h"

namespace ortbind {
namespace detail {

/// The C ABI would read such text as a shorter one, which may well be valid.
inline void refuse_nul(std::string_view text) {
  if (const std::size_t position = text.find('\0'); position != std::string_view::npos) {
    throw Error(Code::kInvalidArgument,
                "text contains a NUL after \"" + std::string(text.substr(0, position)) + '"');
  }
}

inline std::string to_utf8(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

inline std::filesystem::path to_path(std::string_view utf8) {
  return {std::u8string(utf8.begin(), utf8.end())};
}

using Pairs = std::vector<std::pair<std::string, std::string>>;

/// Calls a C function whose last parameter receives a list of strings.
template <class Function, class... Arguments>
std::vector<std::string> get_strings(Function function, Arguments... arguments) {
  ortbind_strings* list = nullptr;
  check(function(arguments..., &list));
  const std::unique_ptr<ortbind_strings, void (*)(ortbind_strings*)> owner(list,
                                                                           ortbind_strings_free);
  const std::int64_t count = ortbind_strings_get_count(list);
  std::vector<std::string> strings;
  strings.reserve(static_cast<std::size_t>(count));
  for (std::int64_t i = 0; i < count; ++i) {
    strings.emplace_back(ortbind_strings_get_data(list, i),
                         static_cast<std::size_t>(ortbind_strings_get_length(list, i)));
  }
  return strings;
}

template <class Function, class... Arguments>
Pairs get_pairs(Function function, Arguments... arguments) {
  std::vector<std::string> strings = get_strings(function, arguments...);
  Pairs pairs;
  for (std::size_t i = 0; i + 1 < strings.size(); i += 2) {
    pairs.emplace_back(std::move(strings[i]), std::move(strings[i + 1]));
  }
  return pairs;
}

inline std::map<std::string, std::int64_t> to_integers(const Pairs& pairs) {
  std::map<std::string, std::int64_t> integers;
  for (const auto& [name, number] : pairs) {
    integers.emplace(name, std::stoll(number));
  }
  return integers;
}

}  // namespace detail

/// A parameter that takes any UTF-8 string. It copies only a `string_view`, which lacks a
/// terminator, and so it must not outlive the call.
class Text {
 public:
  // NOLINTBEGIN(google-explicit-constructor): a parameter type
  Text(const char* text) noexcept : text_(text) {}
  Text(const std::string& text) : text_(text.c_str()) { detail::refuse_nul(text); }
  Text(std::string_view text) : copy_(text), text_(copy_.c_str()) { detail::refuse_nul(text); }
  // NOLINTEND(google-explicit-constructor)
  Text(const Text&) = delete;
  Text(Text&&) = delete;
  Text& operator=(const Text&) = delete;
  Text& operator=(Text&&) = delete;
  ~Text() = default;

  [[nodiscard]] const char* c_str() const noexcept { return text_; }

 private:
  std::string copy_;
  const char* text_;
};

}  // namespace ortbind

#endif  // ORTBIND_CPP_TEXT_HPP
