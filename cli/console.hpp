// Text for people. Control characters are escaped, because a model's names and metadata could
// otherwise drive the terminal.
#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

namespace ortbind::cli {

using Table = std::vector<std::vector<std::string>>;

void print_line(std::string_view text = "");

/// Aligns the columns.
void print_table(const Table& rows, std::string_view indent = "");

/// These two go to stderr.
void print_note(std::string_view message);
void print_error(std::string_view message);

/// A line on stderr that is redrawn, and wiped at the end. It shows only on a terminal.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// Cheap to call often: it draws ten times a second at most.
  void update(std::string_view step, double fraction);

 private:
  bool visible_;
  std::string step_;
  std::size_t width_ = 0;
  std::chrono::steady_clock::time_point next_drawing_;
};

}  // namespace ortbind::cli
