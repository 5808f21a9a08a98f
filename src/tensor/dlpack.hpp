#pragma once

#include "tensor/tensor.hpp"

namespace ortbind::core {

/// Takes over a DLManagedTensorVersioned, unless it refuses it.
TensorPtr import_dlpack(void* managed);
/// A DLManagedTensorVersioned that keeps the tensor alive until its deleter is called.
void* export_dlpack(TensorPtr tensor);

}  // namespace ortbind::core
