#pragma once

#include "session/request.hpp"
#include "state/cell_spec.hpp"
#include "state/sequence_lengths.hpp"
#include "tensor/copy_batch.hpp"

namespace ortbind::core {

/// What a cell is told of a run.
struct CellStep {
  /// Of the cache before the run; null if there is no cache.
  const SequenceLengths* lengths = nullptr;
  int64_t tokens = 0;
  /// False if every output needs a buffer before the run.
  bool may_allocate = true;
};

/// The batch that a cell is to hold next.
struct NewBatch {
  int64_t rows = 0;
  /// Of the cache, padding included.
  int64_t length = 0;
  /// The rows that get written hold nothing that is needed if the change fails, so a cache in place
  /// can do without its second buffer.
  bool overwrites = false;
};

/// Consecutive rows that go from one cell to another. Only an attention cache heeds the tokens.
struct RowMove {
  int64_t target_row = 0;
  int64_t source_row = 0;
  int64_t rows = 1;
  int64_t target_start = 0;
  int64_t source_start = 0;
  int64_t tokens = 0;
};

/// One tensor of state. Every change has two steps: one that prepares the next contents and may
/// fail, and accept, which cannot. So state changes as a whole or not at all.
class Cell {
 public:
  /// Call start next.
  static std::unique_ptr<Cell> make(CellSpec spec);
  virtual ~Cell() = default;
  Cell(const Cell&) = delete;
  Cell& operator=(const Cell&) = delete;

  /// Allocates the buffers that runs need, which are ready once the copies are done.
  void start(CopyBatch& copies);

  [[nodiscard]] const CellSpec& spec() const { return spec_; }
  [[nodiscard]] int64_t length() const { return now_.length; }
  /// Of its tensor, unused room included.
  [[nodiscard]] const Shape& shape() const { return now_.tensor->shape(); }
  /// 1 if it has no batch axis.
  [[nodiscard]] int64_t batch() const;
  /// A copy, without unused room.
  [[nodiscard]] virtual TensorPtr read(const CopyContext& context) const;
  /// Refuses a source whose contents could not be copied here.
  void check_can_follow(const Cell& source) const;

  /// Adds itself to a run.
  virtual void plan(Request& request, const CellStep& step, CopyBatch& copies) = 0;

  // These prepare the next contents.
  virtual void take_result(Request& /*request*/) {}
  virtual void restart(CopyBatch& copies);
  /// `lengths` are the cache's, or null.
  virtual void truncate(int64_t length, const SequenceLengths* lengths, CopyBatch& copies) = 0;
  /// All of a cell that is not an attention cache.
  void copy(const Cell& source, CopyBatch& copies);
  /// Room for rows like those of `like`, each of which must then be filled.
  virtual void make_room(const Cell& like, const NewBatch& batch, CopyBatch& copies);
  virtual void fill(const Cell& source, const RowMove& move, CopyBatch& copies);
  /// After a restart, wipes what a later user could see of earlier runs.
  virtual void scrub(CopyBatch& /*copies*/) {}
  virtual void note_scrubbed() noexcept {}

  /// Frees the buffer that it keeps for its next change.
  void drop_spare() noexcept { spare_.reset(); }

  /// Both do nothing if nothing was prepared.
  virtual void accept() noexcept;
  virtual void discard() noexcept { next_ = {}; }

 protected:
  struct Contents {
    TensorPtr tensor;
    /// Along the token axis, where the tensor may have more room. For recurrent state, 1 once it
    /// has been through a run.
    int64_t length = 0;
  };

  explicit Cell(CellSpec spec) : spec_(std::move(spec)) {}

  /// A tensor of this shape, apart from the present one. Its contents are unspecified.
  [[nodiscard]] virtual TensorPtr room_for(Shape shape, CopyBatch& copies) = 0;
  /// The spare buffer under this shape, which gets at least `bytes` if it has to be replaced.
  [[nodiscard]] TensorPtr reuse_spare(Shape shape, int64_t bytes);
  /// What ORT allocated for the output, which must be able to feed the input.
  [[nodiscard]] TensorPtr adopt_result(Request& request) const;

  [[nodiscard]] Memory& memory() const { return *spec_.input->place; }
  [[nodiscard]] ElementType type() const { return spec_.input->type.element; }
  [[nodiscard]] Shape with_tokens(Shape shape, int64_t tokens) const;
  [[nodiscard]] Shape with_rows(Shape shape, int64_t rows) const;
  /// The rows of a move, whole or with `count` of their tokens.
  [[nodiscard]] Region rows_of(const RowMove& move) const;
  [[nodiscard]] Region tokens_of(const RowMove& move, int64_t target, int64_t count) const;
  [[nodiscard]] static const Tensor& tensor_of(const Cell& cell) { return *cell.now_.tensor; }

  CellSpec spec_;
  Contents now_;
  Contents next_;
  TensorPtr spare_;
};

}  // namespace ortbind::core
