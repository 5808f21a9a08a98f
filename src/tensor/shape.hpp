#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "runtime/element_type.hpp"
#include "runtime/small_vector.hpp"

namespace ortbind::core {

using Shape = SmallVector<int64_t, 5>;
using ShapeView = std::span<const int64_t>;

/// Refuses a negative dimension, and a rank or size past the limits.
int64_t checked_bytes(ElementType type, ShapeView shape);
/// Of a shape that has been checked.
int64_t element_count(ShapeView shape);
int64_t byte_count(ElementType type, int64_t elements);

/// A negative axis counts from the last.
size_t checked_axis(int64_t axis, size_t rank);

/// "[2, 3]"
std::string describe(ShapeView shape);
/// "float32[2, 3]"
std::string describe(ElementType type, ShapeView shape);

}  // namespace ortbind::core
