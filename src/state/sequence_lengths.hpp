#pragma once

#include <span>

#include "session/port.hpp"

namespace ortbind::core {

/// Whole numbers in a shape.
struct Numbers {
  Shape shape;
  std::vector<int64_t> values;
};

/// How many tokens each row of a cache has. To the caller all rows end at `length`, and the shorter
/// ones start with padding.
struct SequenceLengths {
  /// Padding included.
  int64_t length = 0;
  /// For each row. It reaches past the length while a row's first token is still to come.
  std::vector<int64_t> padding;
  /// The padding was given in advance, so a mask cannot change it.
  bool padding_is_set = false;
  /// The cache's tensors hold each row's tokens first, without the padding before them.
  bool compact = false;

  [[nodiscard]] int64_t batch() const { return std::ssize(padding); }
  [[nodiscard]] bool is_padded() const;
  /// Whether the next token of some row is padding.
  [[nodiscard]] bool expects_padding() const;
  /// A row's real tokens, and the place of the first of them in the cache's tensors.
  [[nodiscard]] int64_t tokens_in(int64_t row) const;
  [[nodiscard]] int64_t start_of(int64_t row) const;
  /// How many of the next `tokens` of a row are padding.
  [[nodiscard]] int64_t padding_among(int64_t row, int64_t tokens) const;

  /// Takes the padding from a mask that the caller bound for a run with this many new tokens, and
  /// refuses one that disagrees with what is already in the cache. If it `may_be_wider`, it can end
  /// in zeros.
  void follow_mask(const Port& port, const Numbers& mask, int64_t tokens, bool may_be_wider);

  [[nodiscard]] SequenceLengths truncated(int64_t new_length) const;
  [[nodiscard]] SequenceLengths reordered(std::span<const int64_t> rows) const;
  [[nodiscard]] SequenceLengths extended(int64_t tokens) const;
  /// Rows of these many tokens, with no more padding than they need.
  [[nodiscard]] SequenceLengths with_rows(std::span<const int64_t> tokens) const;

  // For a run that brings `tokens` new ones.
  [[nodiscard]] Numbers mask(int64_t tokens, int64_t width) const;
  [[nodiscard]] Numbers positions(int64_t tokens) const;
  /// For each row, its real tokens after the run, plus `offset`.
  [[nodiscard]] std::vector<int64_t> row_lengths(int64_t tokens, int64_t offset) const;
};

}  // namespace ortbind::core
