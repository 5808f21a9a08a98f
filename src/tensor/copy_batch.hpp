#pragma once

#include "tensor/tensor.hpp"

namespace ortbind::core {

/// Limits a copy along one axis: `count` positions from `source` on go to those from `target` on.
struct AxisRange {
  size_t axis = 0;
  int64_t target = 0;
  int64_t source = 0;
  int64_t count = 0;
};

/// Axes that it does not name are taken whole.
using Region = SmallVector<AxisRange, 2>;

/// Copies and fills of parts of numeric tensors, done in order, which on CUDA share one wait. Their
/// cost follows the region, not the tensor. Use it on one thread, and keep the tensors until
/// finish.
class CopyBatch {
 public:
  explicit CopyBatch(const CopyContext& context) : context_(context) {}
  /// Also waits, so that after a failure no copy outlives its memory.
  ~CopyBatch();
  CopyBatch(CopyBatch&& other) noexcept { *this = std::move(other); }
  /// Swaps, so `other` waits for what this one had queued.
  CopyBatch& operator=(CopyBatch&& other) noexcept;

  /// The two may be one tensor if the two parts do not overlap. `target` is not wrapped memory.
  void copy(const TensorPtr& target, const Tensor& source, const Region& region = {});
  void zero(const TensorPtr& target, const Region& region = {});
  /// Fills `target` from bytes on the host, which are counted only if they leave it.
  void upload(const TensorPtr& target, const void* data);
  /// A tensor that is all zeros once the batch is finished.
  [[nodiscard]] TensorPtr allocate_zeros(Memory& memory, ElementType type, Shape shape);

  /// Returns when all is done. The batch can then be used again.
  void finish();
  /// In place of finish, if someone else has waited for its stream since its last copy.
  void note_arrived() noexcept {
    busy_gpu_ = nullptr;
    targets_.clear();
  }
  /// False while copies are queued, and for good once waiting for them has failed.
  [[nodiscard]] bool has_arrived() const { return busy_gpu_ == nullptr && !has_failed_; }

 private:
  /// The context for work on `target`, whose GPU, if it has one, finish then waits for.
  CopyContext queue_for(const TensorPtr& target);
  void copy_between_memories(const TensorPtr& target, const Tensor& source, const Region& region);

  CopyContext context_;
  Memory* busy_gpu_ = nullptr;
  bool has_failed_ = false;
  /// What that GPU is still writing, and a failed caller may have let go of.
  std::vector<TensorPtr> targets_;
};

}  // namespace ortbind::core
