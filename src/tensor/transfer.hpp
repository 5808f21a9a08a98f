#pragma once

#include "tensor/tensor.hpp"

namespace ortbind::core {

/// A copy that goes on beside runs, where CUDA allows that. Any other is done at once.
class Transfer {
 public:
  Transfer(TensorPtr source, TensorPtr target);

  void wait() const;

 private:
  Live live_;
  TensorPtr source_;
  TensorPtr target_;
  std::shared_ptr<Fence> fence_;
};

}  // namespace ortbind::core
