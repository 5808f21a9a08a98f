// Orders a copy against the runs, copies and queued work that use the same tensors.
#pragma once

#include <array>

#include "tensor/tensor.hpp"

namespace ortbind::core {

/// The right to copy out of one tensor and into another; either may be null. It is refused while a
/// run that has not been waited for is in the way, and no such run starts until it is given up.
class Access {
 public:
  struct WithoutWaiting {};

  /// Waits for queued work on the tensors, or with a `stream`, makes that wait instead.
  Access(const Tensor* source, const Tensor* target, void* stream = nullptr);
  /// Is also refused if this, or the copy itself, would have to wait for anything.
  Access(const Tensor* source, const Tensor* target, WithoutWaiting /*unused*/);
  Access(const Access&) = delete;
  Access& operator=(const Access&) = delete;

  /// Says that the copy goes on until `fence`.
  void extend_to(const std::shared_ptr<Fence>& fence);

 private:
  struct Part {
    Part() = default;
    ~Part();
    Part(const Part&) = delete;
    Part& operator=(const Part&) = delete;

    /// Null until the copy has begun at its storage.
    const Tensor* tensor = nullptr;
    bool writes = false;
  };

  void begin(const Tensor* source, const Tensor* target, bool may_wait);
  static void begin_part(Part& part, const Tensor* tensor, bool writes, bool may_wait);

  std::array<Part, 2> parts_;
};

/// Waits for the queued work that conflicts with reading a tensor or, if `writes`, with writing it.
/// With a `stream`, makes that wait instead.
void order_after_queued(const Tensor& tensor, bool writes, void* stream = nullptr);

}  // namespace ortbind::core
