// float32 to and from float16 and bfloat16, in bulk. Rounding is to nearest, ties to even, and what
// is too large becomes infinity. The arrays need no alignment.
#pragma once

#include <cstdint>

#include "runtime/element_type.hpp"

namespace ortbind::core {

inline bool is_half(ElementType type) {
  return type == ElementType::kFloat16 || type == ElementType::kBfloat16;
}

/// Whether narrowing would turn a finite value into infinity.
bool would_overflow(ElementType type, const void* floats, int64_t count);

void narrow_floats(void* halves, ElementType type, const void* floats, int64_t count);
void widen_to_floats(void* floats, const void* halves, ElementType type, int64_t count);

}  // namespace ortbind::core
