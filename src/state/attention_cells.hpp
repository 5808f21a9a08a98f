// The kinds of attention cache. A row is copied by its tokens, whatever room it has.
#pragma once

#include "state/cell.hpp"

namespace ortbind::core {

/// Grows by Concat: two buffers of full size, which swap and are viewed with each step's shape.
class GrowingCell final : public Cell {
 public:
  explicit GrowingCell(CellSpec spec) : Cell(std::move(spec)) {}

  void plan(Request& request, const CellStep& step, CopyBatch& copies) override;
  void truncate(int64_t length, const SequenceLengths* lengths, CopyBatch& copies) override;
  void make_room(const Cell& like, const NewBatch& batch, CopyBatch& copies) override;
  void fill(const Cell& source, const RowMove& move, CopyBatch& copies) override;
  void scrub(CopyBatch& copies) override;
  void note_scrubbed() noexcept override { written_bytes_ = 0; }

 private:
  TensorPtr room_for(Shape shape, CopyBatch& copies) override;

  /// The most that either buffer has been given to hold.
  int64_t written_bytes_ = 0;
};

/// One buffer of full size, into which the model writes each row's new tokens past its length.
class InPlaceCell final : public Cell {
 public:
  explicit InPlaceCell(CellSpec spec) : Cell(std::move(spec)) {}

  [[nodiscard]] TensorPtr read(const CopyContext& context) const override;
  void plan(Request& request, const CellStep& step, CopyBatch& copies) override;
  void restart(CopyBatch& copies) override;
  void truncate(int64_t length, const SequenceLengths* lengths, CopyBatch& copies) override;
  void make_room(const Cell& like, const NewBatch& batch, CopyBatch& copies) override;
  void fill(const Cell& source, const RowMove& move, CopyBatch& copies) override;
  void scrub(CopyBatch& copies) override;
  void note_scrubbed() noexcept override;
  void accept() noexcept override;
  void discard() noexcept override;

 private:
  TensorPtr room_for(Shape shape, CopyBatch& copies) override;
  /// What a reset, a truncation or a failed run has left past the tokens of this step.
  void wipe_leftovers(const CellStep& step, CopyBatch& copies);
  void scrub_buffer(const TensorPtr& buffer, const std::vector<int64_t>& written,
                    CopyBatch& copies) const;

  /// For each row that a buffer has room for, the tokens past which it is all zeros. Failed runs
  /// count too. Kernels may multiply what lies past a row's length by zero, which a NaN survives.
  std::vector<int64_t> written_;
  std::vector<int64_t> spare_written_;
  /// Those of the next contents, once all their copies are done. Empty if they are the same.
  std::vector<int64_t> next_written_;
  /// The spare buffer is new, and its zeros may not arrive.
  bool is_being_zeroed_ = false;
};

/// Two buffers that always have their full size, and swap: for a sliding window, and for a cache
/// of fixed size that cannot be in place.
class FixedSizeCell final : public Cell {
 public:
  explicit FixedSizeCell(CellSpec spec) : Cell(std::move(spec)) {}

  [[nodiscard]] TensorPtr read(const CopyContext& context) const override;
  void plan(Request& request, const CellStep& step, CopyBatch& copies) override;
  void truncate(int64_t length, const SequenceLengths* lengths, CopyBatch& copies) override;
  void make_room(const Cell& like, const NewBatch& batch, CopyBatch& copies) override;
  void fill(const Cell& source, const RowMove& move, CopyBatch& copies) override;
  void scrub(CopyBatch& copies) override;

 private:
  TensorPtr room_for(Shape shape, CopyBatch& copies) override;
};

}  // namespace ortbind::core
