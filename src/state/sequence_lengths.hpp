#pragma once

#include <span>

#include "state/supplied_input.hpp"

namespace ortbind::core {

/// Which positions of a cache hold tokens: in each row, all but some padding at its start.
struct SequenceLengths {
  /// Padding included.
  int64_t length = 0;
  /// For each row. What set_padding gave may reach past the length.
  std::vector<int64_t> padding;
  /// The padding was given in advance, so a mask cannot add to it.
  bool padding_is_set = false;

  [[nodiscard]] int64_t batch() const { return std::ssize(padding); }
  [[nodiscard]] bool is_padded() const;

  /// Takes the padding from a mask that the caller bound for a run with this many new tokens, and
  /// refuses one that disagrees with what is already in the cache.
  void follow_mask(const Port& port, const Numbers& mask, int64_t tokens);

  [[nodiscard]] SequenceLengths truncated(int64_t new_length) const;
  [[nodiscard]] SequenceLengths reordered(std::span<const int64_t> rows) const;

  /// With `compact`, each row's tokens come first and all padding after them.
  [[nodiscard]] Numbers mask(int64_t tokens, int64_t width, bool compact) const;
  [[nodiscard]] Numbers positions(int64_t tokens, bool compact) const;
  /// The position of each row's last token after the run.
  [[nodiscard]] std::vector<int64_t> last_positions(int64_t tokens) const;
};

}  // namespace ortbind::core
