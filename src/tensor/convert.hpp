// Conversion by value between any two real element types.
#pragma once

#include <cstdint>

#include "runtime/element_type.hpp"

namespace ortbind::core {

/// Whether convert_values takes this type: all but strings and complex numbers.
bool is_real(ElementType type);

/// Converts `count` elements of `source`, from its element `first`. Floats round to nearest. A
/// value that the target's type cannot hold is an error, and leaves `target` partly written.
void convert_values(void* target, ElementType target_type, const void* source,
                    ElementType source_type, int64_t first, int64_t count);

}  // namespace ortbind::core
