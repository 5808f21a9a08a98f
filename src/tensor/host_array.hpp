// Moves the caller's arrays into and out of tensors. The caller has the tensor's Access.
#pragma once

#include "tensor/tensor.hpp"

namespace ortbind::core {

enum class Conversion : uint8_t {
  kBytes = ORTBIND_CONVERSION_BYTES,
  kWidth = ORTBIND_CONVERSION_WIDTH,
  kValue = ORTBIND_CONVERSION_VALUE,
};

struct HostArray {
  Conversion conversion = Conversion::kBytes;
  ElementType type = ElementType::kUint8;
  void* data = nullptr;
  int64_t count = 0;
};

/// As `first`, the whole tensor, whose size the array must have.
inline constexpr int64_t kWhole = -1;

/// Refuses an array that cannot fill a tensor of this type and shape.
void check_fills(const HostArray& array, ElementType type, ShapeView shape);

void write_array(const Tensor& tensor, const HostArray& array, const CopyContext& context = {});
void read_array(const Tensor& tensor, int64_t first, const HostArray& array,
                const CopyContext& context = {});

}  // namespace ortbind::core
