#include "tensor/tensor_use.hpp"

#include <utility>

#include "tensor/tensor.hpp"

namespace ortbind::core {

void TensorUse::set(Gate& gate, const Tensor& tensor, bool writes) noexcept {
  clear();
  gate_ = &gate;
  tensor_ = &tensor;
  writes_ = writes;
  gate.uses().push_back(*this);
  tensor.storage().users().add(*this);
}

void TensorUse::clear() noexcept {
  if (const Tensor* tensor = std::exchange(tensor_, nullptr)) {
    tensor->storage().users().remove(*this);
    gate_->uses().remove(*this);
  }
}

}  // namespace ortbind::core
