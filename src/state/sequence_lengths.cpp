#include "state/sequence_lengths.hpp"

#include <algorithm>

namespace ortbind::core {

bool SequenceLengths::is_padded() const {
  return std::ranges::any_of(padding, [](int64_t count) { return count > 0; });
}

bool SequenceLengths::expects_padding() const {
  return std::ranges::any_of(padding, [this](int64_t count) { return count > length; });
}

int64_t SequenceLengths::tokens_in(int64_t row) const {
  return std::max<int64_t>(length - padding[static_cast<size_t>(row)], 0);
}

int64_t SequenceLengths::start_of(int64_t row) const {
  return compact ? 0 : length - tokens_in(row);
}

int64_t SequenceLengths::padding_among(int64_t row, int64_t tokens) const {
  return std::clamp<int64_t>(padding[static_cast<size_t>(row)] - length, 0, tokens);
}

void SequenceLengths::follow_mask(const Port& port, const Numbers& mask, int64_t tokens,
                                  bool may_be_wider) {
  const int64_t total = length + tokens;
  const int64_t width =
      may_be_wider && mask.shape.size() == 2 ? std::max(mask.shape[1], total) : total;
  const char* const advice = "; unbind it, and the cache supplies it";
  if (mask.shape != Shape{batch(), width}) {
    fail(Code::kShapeMismatch, port.title(), " is ", describe(mask.shape), ", but the cache has ",
         length, " tokens and the run brings ", tokens, ", so it must be ",
         describe(Shape{batch(), total}), advice);
  }
  const auto is_set = [](int64_t cell) { return cell != 0; };
  for (size_t row = 0; row < padding.size(); ++row) {
    const auto cells = std::span(mask.values).subspan(row * width, static_cast<size_t>(width));
    const auto end = cells.begin() + total;
    const auto first_token = std::find_if(cells.begin(), end, is_set);
    if (std::any_of(first_token, end, [](int64_t cell) { return cell != 1; }) ||
        std::any_of(end, cells.end(), is_set)) {
      fail(Code::kInvalidArgument, "row ", row, " of ", port.title(), " disagrees with the cache, ",
           "whose rows are zeros for padding on the left and then all ones", advice);
    }
    const int64_t zeros = first_token - cells.begin();
    if (zeros == std::min(padding[row], total)) {
      continue;
    }
    if (padding_is_set || padding[row] < length || zeros < length) {
      fail(Code::kInvalidArgument, "row ", row, " of ", port.title(), " starts with ", zeros,
           " zeros, but that row of the cache has ", padding[row], " padding tokens", advice);
    }
    padding[row] = zeros;
  }
}

SequenceLengths SequenceLengths::truncated(int64_t new_length) const {
  // An empty cache is ready for another prompt, which has padding of its own.
  return {.length = new_length,
          .padding = new_length > 0 ? padding : std::vector<int64_t>(padding.size()),
          .compact = compact};
}

SequenceLengths SequenceLengths::reordered(std::span<const int64_t> rows) const {
  SequenceLengths picked = {.length = length, .padding_is_set = padding_is_set, .compact = compact};
  for (const int64_t row : rows) {
    picked.padding.push_back(padding.at(static_cast<size_t>(row)));
  }
  return picked;
}

SequenceLengths SequenceLengths::extended(int64_t tokens) const {
  SequenceLengths longer = *this;
  longer.length += tokens;
  return longer;
}

SequenceLengths SequenceLengths::with_rows(std::span<const int64_t> tokens) const {
  SequenceLengths rows = {.length = tokens.empty() ? 0 : std::ranges::max(tokens),
                          .padding_is_set = true,
                          .compact = compact};
  for (const int64_t count : tokens) {
    rows.padding.push_back(rows.length - count);
  }
  return rows;
}

Numbers SequenceLengths::mask(int64_t tokens, int64_t width) const {
  Numbers mask = {{batch(), width}, std::vector<int64_t>(static_cast<size_t>(batch() * width))};
  auto row = mask.values.begin();
  for (const int64_t count : padding) {
    const int64_t zeros = std::min(count, length + tokens);
    std::fill_n(row + (compact ? 0 : zeros), length + tokens - zeros, 1);
    row += width;
  }
  return mask;
}

Numbers SequenceLengths::positions(int64_t tokens) const {
  Numbers positions = {{batch(), tokens}};
  for (int64_t row = 0; row < batch(); ++row) {
    const int64_t first = tokens_in(row) - (compact ? 0 : padding_among(row, tokens));
    for (int64_t i = 0; i < tokens; ++i) {
      positions.values.push_back(std::max<int64_t>(first + i, 0));
    }
  }
  return positions;
}

std::vector<int64_t> SequenceLengths::row_lengths(int64_t tokens, int64_t offset) const {
  std::vector<int64_t> lengths;
  lengths.reserve(padding.size());
  for (const int64_t count : padding) {
    lengths.push_back(std::max<int64_t>(length + tokens - count, 0) + offset);
  }
  return lengths;
}

}  // namespace ortbind::core
