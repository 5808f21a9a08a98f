#include "console.hpp"

#include <algorithm>
#include <cstdio>
#include <iostream>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

#include "text.hpp"

namespace ortbind::cli {
namespace {

bool stderr_is_terminal() {
#ifdef _WIN32
  return _isatty(_fileno(stderr)) != 0;
#else
  return isatty(STDERR_FILENO) != 0;
#endif
}

std::string escaped(std::string_view text, bool keep_lines = false) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string result;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    // UTF-8 spells the second range of control characters with two bytes.
    const bool high_control = result.ends_with('\xC2') && code >= 0x80 && code < 0xA0;
    if (high_control) {
      result.pop_back();
    }
    if (letter == '\n') {
      result += keep_lines ? "\n" : "\\n";
    } else if (high_control || is_control(letter)) {
      result += {'\\', 'x', kDigits[code / 16], kDigits[code % 16]};
    } else {
      result += letter;
    }
  }
  return result;
}

std::size_t width_of(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, is_continuation));
}

}  // namespace

void print_line(std::string_view text) { std::cout << escaped(text) << '\n'; }

void print_table(const Table& rows, std::string_view indent) {
  constexpr std::size_t kGap = 2;
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], width_of(escaped(row[column])) + kGap);
    }
  }
  for (const auto& row : rows) {
    std::string line(indent);
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string cell = escaped(row[column]);
      line += cell + std::string(widths[column] - width_of(cell), ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    std::cout << line << '\n';
  }
}

void print_note(std::string_view message) { std::cerr << "note: " << escaped(message) << '\n'; }

void print_error(std::string_view message) {
  std::cerr << "error: " << escaped(message, /*keep_lines=*/true) << '\n';
}

Progress::Progress() : visible_(stderr_is_terminal()) {}

Progress::~Progress() {
  if (width_ != 0) {
    std::cerr << '\r' + std::string(width_, ' ') + '\r';
  }
}

void Progress::update(std::string_view step, double fraction) {
  constexpr std::size_t kBar = 30;
  const auto now = std::chrono::steady_clock::now();
  if (!visible_ || (now < next_drawing_ && step == step_)) {
    return;
  }
  step_ = step;
  next_drawing_ = now + std::chrono::milliseconds(100);
  const auto percent = static_cast<std::size_t>(100 * std::clamp(fraction, 0.0, 1.0));
  std::string bar(kBar * percent / 100, '#');
  bar.resize(kBar, '.');
  std::string line = "[" + bar + "] " + std::to_string(percent) + "% " + step_;
  width_ = std::max(width_, line.size());
  line.resize(width_, ' ');
  std::cerr << '\r' + line;
}

}  // namespace ortbind::cli
