// Tensors that other libraries hand to ortbind, or take from it.
#pragma once

#include "tensor/tensor.hpp"

namespace ortbind::core {

/// Over the data of a tensor of ORT's. Memory that the value owns lives as long as the result.
TensorPtr wrap_native(const OrtValue* value, TensorFlags flags);

/// Has `release` called with `context` when the tensor's storage goes, but not if this fails.
void release_with(const Tensor& tensor, void (*release)(void*), void* context);

/// The tensor's address, once queued work on it is done. Refuses the other side's memory.
void* host_data(const Tensor& tensor);
void* device_data(const Tensor& tensor);

}  // namespace ortbind::core
