#include "npy/unicode.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>

namespace ortbind::cli::npy {
namespace {

// By the number of continuation bytes: the smallest character, and the marks of the first byte.
constexpr std::array<char32_t, 4> kSmallest = {0, 0x80, 0x800, 0x10000};
constexpr std::array<char32_t, 4> kLead = {0, 0xC0, 0xE0, 0xF0};

bool is_character(char32_t code) { return code < 0xD800 || (code > 0xDFFF && code <= 0x10FFFF); }

}  // namespace

std::optional<std::string> to_utf8(std::u32string_view text) {
  std::string result;
  for (const char32_t code : text) {
    if (!is_character(code)) {
      return std::nullopt;
    }
    auto more =
        static_cast<unsigned>(std::ranges::upper_bound(kSmallest, code) - kSmallest.begin() - 1);
    result += static_cast<char>(kLead[more] | (code >> (6 * more)));
    while (more-- > 0) {
      result += static_cast<char>(0x80U | ((code >> (6 * more)) & 0x3FU));
    }
  }
  return result;
}

std::optional<std::u32string> to_utf32(std::string_view text) {
  std::u32string result;
  while (!text.empty()) {
    const auto first = static_cast<unsigned char>(text.front());
    const auto marks = static_cast<std::size_t>(std::countl_one(first));
    if (marks == 1 || marks > kLead.size() || marks > text.size()) {
      return std::nullopt;
    }
    const std::size_t more = marks == 0 ? 0 : marks - 1;
    char32_t code = first ^ kLead[more];
    for (const unsigned char next : text.substr(1, more)) {
      if ((next & 0xC0U) != 0x80) {
        return std::nullopt;
      }
      code = (code << 6U) | (next & 0x3FU);
    }
    if (code < kSmallest[more] || !is_character(code)) {
      return std::nullopt;
    }
    result += code;
    text.remove_prefix(more + 1);
  }
  return result;
}

}  // namespace ortbind::cli::npy
