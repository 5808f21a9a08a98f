#include "tensor/shape.hpp"

#include "runtime/error.hpp"

namespace ortbind::core {

int64_t checked_bytes(ElementType type, ShapeView shape) {
  constexpr int64_t kMostBytes = int64_t{1} << ORTBIND_MAX_TENSOR_BYTES_LOG2;
  if (shape.size() > ORTBIND_MAX_RANK) {
    fail(Code::kInvalidArgument, "a rank of ", shape.size(), " is past the limit of ",
         int{ORTBIND_MAX_RANK});
  }
  // Zeros count as ones here, so that no product of some of the dimensions can overflow either.
  int64_t bound = width_of(type);
  for (const int64_t extent : shape) {
    if (extent < 0) {
      fail(Code::kInvalidArgument, "the shape ", describe(shape), " has a negative dimension");
    }
    if (extent > 1 && (__builtin_mul_overflow(bound, extent, &bound) || bound > kMostBytes)) {
      fail(Code::kInvalidArgument, describe(type, shape),
           " is too large: its size overflows the limit of 2^", int{ORTBIND_MAX_TENSOR_BYTES_LOG2},
           " bytes");
    }
  }
  return byte_count(type, element_count(shape));
}

int64_t element_count(ShapeView shape) {
  int64_t count = 1;
  for (const int64_t extent : shape) {
    count *= extent;
  }
  return count;
}

int64_t byte_count(ElementType type, int64_t elements) {
  return ((elements * bits_of(type)) + 7) / 8;
}

size_t checked_axis(int64_t axis, size_t rank) {
  const auto count = static_cast<int64_t>(rank);
  if (axis < -count || axis >= count) {
    fail(Code::kInvalidArgument, "there is no axis ", axis, " in a tensor of rank ", rank);
  }
  return static_cast<size_t>(axis < 0 ? axis + count : axis);
}

std::string describe(ShapeView shape) { return text("[", join(shape), "]"); }

std::string describe(ElementType type, ShapeView shape) {
  return text(name_of(type), describe(shape));
}

}  // namespace ortbind::core
