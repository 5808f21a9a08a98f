#pragma once

#include "session/request.hpp"
#include "state/layout.hpp"
#include "tensor/copy_batch.hpp"

namespace ortbind::core {

/// One tensor of state. Every change is made in two steps: one that fills a spare
/// buffer and may fail, and accept, which cannot. So state changes as a whole or not at all.
class Cell {
 public:
  /// What the cell is to hold.
  struct Contents {
    TensorPtr tensor;
    /// Along the axis that grows. Only a cache in place has a tensor that is longer.
    int64_t length = 0;
  };

  /// `initial` is null for zeros, and `capacity` is 0 for anything but a cache.
  Cell(Layout layout, TensorPtr initial, int64_t capacity, const CopyContext& context);

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] Growth growth() const { return layout_.growth; }
  [[nodiscard]] bool is_cache() const { return capacity_ > 0; }
  [[nodiscard]] int64_t length() const { return now_.length; }
  /// As the model would see it with two buffers.
  [[nodiscard]] Shape shape() const;
  [[nodiscard]] TensorPtr read(const CopyContext& context) const;

  /// Adds itself to a run that brings this many new tokens.
  void plan(Request& request, int64_t tokens);
  [[nodiscard]] Contents after(Request& request, int64_t tokens) const;

  [[nodiscard]] Contents restarted(const CopyContext& context);
  [[nodiscard]] Contents truncated(int64_t length, const CopyContext& context);
  [[nodiscard]] Contents reordered(std::span<const int64_t> rows, const CopyContext& context);
  [[nodiscard]] Contents copied_from(const Cell& source, const CopyContext& context);
  void accept(Contents contents) noexcept;

  /// After a reset, wipes what was written into the buffers of a cache.
  void scrub(CopyBatch& copies);
  void note_scrubbed() { written_ = 0; }

 private:
  [[nodiscard]] Memory& memory() const { return *layout_.input->place; }
  [[nodiscard]] ElementType type() const { return layout_.input->type.element; }
  [[nodiscard]] bool has_two_buffers() const;
  [[nodiscard]] Shape with_length(Shape shape, int64_t length) const;
  /// Room for contents of this shape, apart from the present ones.
  [[nodiscard]] Contents spare(Shape shape);
  [[nodiscard]] Contents first_of(const Cell& source, int64_t length, const CopyContext& context);
  /// Reorders a cache in place without copying its unused room.
  void copy_used_rows(std::span<const int64_t> rows, const TensorPtr& target,
                      const CopyContext& context) const;

  Layout layout_;
  TensorPtr initial_;
  int64_t capacity_;
  Contents now_;
  TensorPtr spare_;
  /// The most tokens that any run, failed or not, or any copy has put in either buffer.
  int64_t written_ = 0;
};

}  // namespace ortbind::core
