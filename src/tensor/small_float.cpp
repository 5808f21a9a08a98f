#include "tensor/small_float.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace ortbind::core {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr uint32_t kNone = 0;

struct Format {
  int mantissa_bits;
  int bias;
  uint32_t sign;
  /// The bits of the largest finite value. Those after it are infinity, if there is one, and NaN.
  uint32_t largest;
  uint32_t infinity;
  /// Where this is the sign bit, there is no negative zero.
  uint32_t nan;
};

Format format_of(ElementType type) {
  switch (static_cast<int>(type)) {
    case ORTBIND_TYPE_FLOAT16:
      return {10, 15, 0x8000, 0x7BFF, 0x7C00, 0x7E00};
    case ORTBIND_TYPE_BFLOAT16:
      return {7, 127, 0x8000, 0x7F7F, 0x7F80, 0x7FC0};
    case ORTBIND_TYPE_FLOAT8E4M3FN:
      return {3, 7, 0x80, 0x7E, kNone, 0x7F};
    case ORTBIND_TYPE_FLOAT8E4M3FNUZ:
      return {3, 8, 0x80, 0x7F, kNone, 0x80};
    case ORTBIND_TYPE_FLOAT8E5M2:
      return {2, 15, 0x80, 0x7B, 0x7C, 0x7E};
    case ORTBIND_TYPE_FLOAT8E5M2FNUZ:
      return {2, 16, 0x80, 0x7F, kNone, 0x80};
    default:  // float4e2m1
      return {1, 1, 0x8, 0x7, kNone, kNone};
  }
}

// float8e8m0 is an exponent alone: it has no sign and no zero.
constexpr int kExponentBias = 127;
constexpr uint32_t kExponentNan = 0xFF;

bool is_bare_exponent(ElementType type) {
  return static_cast<int>(type) == ORTBIND_TYPE_FLOAT8E8M0;
}

std::optional<uint32_t> encode_exponent(double value) {
  if (std::isnan(value)) {
    return kExponentNan;
  }
  if (value <= 0 || std::isinf(value)) {
    return std::nullopt;
  }
  int exponent = std::ilogb(value);
  exponent += std::ldexp(value, -exponent) >= 1.5 ? 1 : 0;
  if (exponent > kExponentBias) {
    return std::nullopt;
  }
  return static_cast<uint32_t>(std::max(exponent + kExponentBias, 0));
}

}  // namespace

double decode_small_float(ElementType type, uint32_t bits) {
  if (is_bare_exponent(type)) {
    return bits == kExponentNan ? kNan : std::ldexp(1.0, static_cast<int>(bits) - kExponentBias);
  }
  const Format format = format_of(type);
  const uint32_t magnitude = bits & ~format.sign;
  const double sign = (bits & format.sign) != 0 ? -1 : 1;
  if (format.infinity != kNone && magnitude == format.infinity) {
    return sign * std::numeric_limits<double>::infinity();
  }
  if (magnitude > format.largest || (format.nan != kNone && bits == format.nan)) {
    return kNan;
  }
  const int exponent = std::max(static_cast<int>(magnitude >> format.mantissa_bits), 1);
  const uint32_t steps = magnitude - (static_cast<uint32_t>(exponent - 1) << format.mantissa_bits);
  return sign * std::ldexp(steps, exponent - format.bias - format.mantissa_bits);
}

std::optional<uint32_t> encode_small_float(ElementType type, double value) {
  if (is_bare_exponent(type)) {
    return encode_exponent(value);
  }
  const Format format = format_of(type);
  const uint32_t sign = std::signbit(value) ? format.sign : 0;
  if (std::isnan(value)) {
    return format.nan != kNone ? std::optional(format.nan) : std::nullopt;
  }
  if (std::isinf(value)) {
    return format.infinity != kNone ? std::optional(sign | format.infinity) : std::nullopt;
  }
  const int least = 1 - format.bias;
  const int exponent = value == 0 ? least : std::max(std::ilogb(value), least);
  // The steps include the implicit one, so rounding up carries into the exponent by itself.
  const double steps = std::nearbyint(std::ldexp(std::abs(value), format.mantissa_bits - exponent));
  const uint32_t magnitude = (static_cast<uint32_t>(exponent - least) << format.mantissa_bits) +
                             static_cast<uint32_t>(steps);
  if (magnitude > format.largest) {
    return std::nullopt;
  }
  return magnitude == 0 && format.nan == format.sign ? 0 : sign | magnitude;
}

}  // namespace ortbind::core
