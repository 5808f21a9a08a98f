#include "state/sequence_lengths.hpp"

#include <algorithm>

namespace ortbind::core {

bool SequenceLengths::is_padded() const {
  return std::ranges::any_of(padding, [](int64_t count) { return count > 0; });
}

void SequenceLengths::follow_mask(const Port& port, const Numbers& mask, int64_t tokens) {
  const int64_t width = length + tokens;
  const char* const advice = "; unbind it, and the cache supplies it";
  if (mask.shape != Shape{batch(), width}) {
    fail(Code::kShapeMismatch, port.title(), " is ", describe(mask.shape), ", but the cache has ",
         length, " tokens and the run brings ", tokens, ", so it must be ",
         describe(Shape{batch(), width}), advice);
  }
  for (size_t row = 0; row < padding.size(); ++row) {
    const auto cells = std::span(mask.values).subspan(row * width, static_cast<size_t>(width));
    const auto first_token = std::ranges::find_if(cells, [](int64_t cell) { return cell != 0; });
    if (std::any_of(first_token, cells.end(), [](int64_t cell) { return cell != 1; })) {
      fail(Code::kInvalidArgument, "row ", row, " of ", port.title(), " disagrees with the cache, ",
           "whose rows are zeros for padding on the left and then all ones", advice);
    }
    const int64_t zeros = first_token - cells.begin();
    if (!padding_is_set && padding[row] == length && zeros >= length) {
      padding[row] = zeros;
    } else if (zeros != std::min(padding[row], width)) {
      fail(Code::kInvalidArgument, "row ", row, " of ", port.title(), " starts with ", zeros,
           " zeros, but that row of the cache has ", padding[row], " padding tokens", advice);
    }
  }
}

SequenceLengths SequenceLengths::truncated(int64_t new_length) const {
  SequenceLengths shorter = {.length = new_length};
  for (const int64_t count : padding) {
    shorter.padding.push_back(std::min(count, new_length));
  }
  return shorter;
}

SequenceLengths SequenceLengths::reordered(std::span<const int64_t> rows) const {
  SequenceLengths picked = {.length = length, .padding_is_set = padding_is_set};
  for (const int64_t row : rows) {
    picked.padding.push_back(padding.at(static_cast<size_t>(row)));
  }
  return picked;
}

Numbers SequenceLengths::mask(int64_t tokens, int64_t width, bool compact) const {
  Numbers mask = {{batch(), width}, std::vector<int64_t>(static_cast<size_t>(batch() * width))};
  auto row = mask.values.begin();
  for (const int64_t count : padding) {
    const int64_t zeros = std::min(count, length + tokens);
    std::fill_n(row + (compact ? 0 : zeros), length + tokens - zeros, 1);
    row += width;
  }
  return mask;
}

Numbers SequenceLengths::positions(int64_t tokens, bool compact) const {
  Numbers positions = {{batch(), tokens}};
  for (const int64_t count : padding) {
    const int64_t first = compact && length == 0 ? 0 : length - count;
    for (int64_t i = 0; i < tokens; ++i) {
      positions.values.push_back(std::max<int64_t>(first + i, 0));
    }
  }
  return positions;
}

std::vector<int64_t> SequenceLengths::last_positions(int64_t tokens) const {
  std::vector<int64_t> last;
  last.reserve(padding.size());
  for (const int64_t count : padding) {
    last.push_back(length + tokens - count - 1);
  }
  return last;
}

}  // namespace ortbind::core
