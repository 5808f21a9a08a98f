// The parts of State that save one row of a cache for later.
#include <algorithm>
#include <array>

#include "state/state.hpp"

namespace ortbind::core {

bool State::has_history(int64_t tokens) const {
  return std::ranges::none_of(cells_, [tokens](const auto& cell) {
    const CellSpec& spec = cell->spec();
    return spec.kind == CellKind::kRecurrent || (spec.slides && tokens > spec.capacity);
  });
}

int64_t State::bytes_of_row(int64_t tokens) const {
  // For the mask and the positions, which are kept on both sides of the bus.
  int64_t total = tokens * 4 * int64_t{sizeof(int64_t)};
  for (const auto& cell : cells_) {
    const CellSpec& spec = cell->spec();
    Shape shape = cell->shape();
    if (spec.batch_axis) {
      shape[*spec.batch_axis] = 1;
    }
    if (spec.is_attention()) {
      shape[spec.token_axis] = spec.capacity_for(tokens);
    }
    total += checked_bytes(spec.input->type.element, shape);
  }
  return total;
}

State State::copy_of_row(int64_t row, int64_t room, const CopyContext& context) const {
  const SequenceLengths& lengths = cache_->lengths();
  State alone = one_row(room, context);
  alone.replace_rows(std::array{RowSource{this, row}},
                     lengths.with_rows(std::array{lengths.tokens_in(row)}), context);
  for (const auto& cell : alone.cells_) {
    cell->drop_spare();
  }
  return alone;
}

}  // namespace ortbind::core
