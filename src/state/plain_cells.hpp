// The kinds of state whose rows are copied whole.
#pragma once

#include "state/cell.hpp"

namespace ortbind::core {

/// Keeps its shape and no history, in two buffers that swap.
class RecurrentCell final : public Cell {
 public:
  explicit RecurrentCell(CellSpec spec) : Cell(std::move(spec)) {}

  void plan(Request& request, const CellStep& step, CopyBatch& copies) override;
  void take_result(Request& request) override;
  void truncate(int64_t length, const SequenceLengths* lengths, CopyBatch& copies) override;

 private:
  TensorPtr room_for(Shape shape, CopyBatch& copies) override;
};

/// Grows by whatever the model likes. ORT allocates each new value.
class UnboundedCell : public Cell {
 public:
  explicit UnboundedCell(CellSpec spec) : Cell(std::move(spec)) {}

  void plan(Request& request, const CellStep& step, CopyBatch& copies) override;
  void take_result(Request& request) override;
  void truncate(int64_t length, const SequenceLengths* lengths, CopyBatch& copies) override;

 private:
  TensorPtr room_for(Shape shape, CopyBatch& copies) override;
};

/// The cross-attention half of a cache: computed by the first run, and only read afterwards.
class CrossAttentionCell final : public UnboundedCell {
 public:
  using UnboundedCell::UnboundedCell;

  void plan(Request& request, const CellStep& step, CopyBatch& copies) override;
  void take_result(Request& request) override;
  void truncate(int64_t length, const SequenceLengths* lengths, CopyBatch& copies) override;
};

}  // namespace ortbind::core
