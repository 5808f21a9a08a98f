// Small conversions of text, which is UTF-8 throughout.
#pragma once

#include <cerrno>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace ortbind::cli {

inline bool is_control(char letter) {
  return static_cast<unsigned char>(letter) < ' ' || letter == '\x7F';
}

/// Whether this byte goes on with a character, as opposed to starting one.
inline bool is_continuation(char letter) {
  return (static_cast<unsigned char>(letter) & 0xC0U) == 0x80;
}

inline std::filesystem::path as_path(std::string_view text) {
  return {std::u8string(text.begin(), text.end())};
}

inline std::string as_text(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

inline std::string in_quotes(std::string_view text) { return '"' + std::string(text) + '"'; }

inline std::string joined(const std::vector<std::string>& words) {
  std::string result;
  for (const std::string& word : words) {
    result += (&word == words.data() ? "" : ", ") + word;
  }
  return result;
}

/// Why the last call of the C library failed.
inline std::string system_reason() { return std::generic_category().message(errno); }

}  // namespace ortbind::cli
