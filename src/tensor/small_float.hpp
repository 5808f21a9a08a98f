// The floating-point types of 16 bits and fewer, one value at a time.
#pragma once

#include <cstdint>
#include <optional>

#include "runtime/element_type.hpp"

namespace ortbind::core {

/// `type` is one of those types.
double decode_small_float(ElementType type, uint32_t bits);
/// Rounds to nearest, ties to even. Nothing if the type has no such value.
std::optional<uint32_t> encode_small_float(ElementType type, double value);

}  // namespace ortbind::core
