// ORT returns an output as a sparse tensor if the model stores it as one.
#pragma once

#include "tensor/tensor.hpp"

namespace ortbind::core {

/// A new host tensor with the values of a sparse one that is on the host, and zeros elsewhere.
TensorPtr to_dense(const OrtValue* sparse, const CopyContext& context);

}  // namespace ortbind::core
