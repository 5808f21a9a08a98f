#ifndef ORTBIND_CPP_ELEMENT_TYPE_HPP
#define ORTBIND_CPP_ELEMENT_TYPE_HPP

#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <string_view>
#include <type_traits>

#include "ortbind/ortbind.h"

namespace ortbind {

/// ONNX's element types. Those narrower than a byte are packed, first element in the low bits.
enum class ElementType : std::int32_t {
  kUndefined = ORTBIND_TYPE_UNDEFINED,
  kFloat32 = ORTBIND_TYPE_FLOAT32,
  kUint8 = ORTBIND_TYPE_UINT8,
  kInt8 = ORTBIND_TYPE_INT8,
  kUint16 = ORTBIND_TYPE_UINT16,
  kInt16 = ORTBIND_TYPE_INT16,
  kInt32 = ORTBIND_TYPE_INT32,
  kInt64 = ORTBIND_TYPE_INT64,
  kString = ORTBIND_TYPE_STRING,
  kBool = ORTBIND_TYPE_BOOL,
  kFloat16 = ORTBIND_TYPE_FLOAT16,
  kFloat64 = ORTBIND_TYPE_FLOAT64,
  kUint32 = ORTBIND_TYPE_UINT32,
  kUint64 = ORTBIND_TYPE_UINT64,
  kComplex64 = ORTBIND_TYPE_COMPLEX64,
  kComplex128 = ORTBIND_TYPE_COMPLEX128,
  kBFloat16 = ORTBIND_TYPE_BFLOAT16,
  kFloat8E4M3FN = ORTBIND_TYPE_FLOAT8E4M3FN,
  kFloat8E4M3FNUZ = ORTBIND_TYPE_FLOAT8E4M3FNUZ,
  kFloat8E5M2 = ORTBIND_TYPE_FLOAT8E5M2,
  kFloat8E5M2FNUZ = ORTBIND_TYPE_FLOAT8E5M2FNUZ,
  kUint4 = ORTBIND_TYPE_UINT4,
  kInt4 = ORTBIND_TYPE_INT4,
  kFloat4E2M1 = ORTBIND_TYPE_FLOAT4E2M1,
  kFloat8E8M0 = ORTBIND_TYPE_FLOAT8E8M0,
  kUint2 = ORTBIND_TYPE_UINT2,
  kInt2 = ORTBIND_TYPE_INT2,
};

/// Such as "float32"; empty for a number that is no type.
[[nodiscard]] inline std::string_view name_of(ElementType type) noexcept {
  const char* name = ortbind_type_get_name(static_cast<std::int32_t>(type));
  return name == nullptr ? "" : name;
}

/// Bits per element; 0 for strings.
[[nodiscard]] inline int bits_of(ElementType type) noexcept {
  return ortbind_type_get_bits(static_cast<std::int32_t>(type));
}

/// The bits of a float16. To compute with its value, read and write the tensor as `float`.
struct Float16 {
  std::uint16_t bits;
  bool operator==(const Float16&) const = default;
};

/// The bits of a bfloat16. To compute with its value, read and write the tensor as `float`.
struct BFloat16 {
  std::uint16_t bits;
  bool operator==(const BFloat16&) const = default;
};

namespace detail {

template <class T, class... Candidates>
inline constexpr bool kIsOneOf = (std::same_as<T, Candidates> || ...);

constexpr ElementType integer_type(std::size_t bytes, bool is_signed) {
  switch (bytes) {
    case sizeof(std::int8_t):
      return is_signed ? ElementType::kInt8 : ElementType::kUint8;
    case sizeof(std::int16_t):
      return is_signed ? ElementType::kInt16 : ElementType::kUint16;
    case sizeof(std::int32_t):
      return is_signed ? ElementType::kInt32 : ElementType::kUint32;
    case sizeof(std::int64_t):
      return is_signed ? ElementType::kInt64 : ElementType::kUint64;
    default:
      return ElementType::kUndefined;
  }
}

template <class T>
constexpr ElementType element_type_of() {
  if constexpr (std::same_as<T, bool>) {
    return ElementType::kBool;
  } else if constexpr (std::same_as<T, float>) {
    return ElementType::kFloat32;
  } else if constexpr (std::same_as<T, double>) {
    return ElementType::kFloat64;
  } else if constexpr (std::same_as<T, Float16>) {
    return ElementType::kFloat16;
  } else if constexpr (std::same_as<T, BFloat16>) {
    return ElementType::kBFloat16;
  } else if constexpr (std::same_as<T, std::complex<float>>) {
    return ElementType::kComplex64;
  } else if constexpr (std::same_as<T, std::complex<double>>) {
    return ElementType::kComplex128;
  } else if constexpr (std::integral<T> &&
                       !kIsOneOf<T, char, wchar_t, char8_t, char16_t, char32_t>) {
    return integer_type(sizeof(T), std::is_signed_v<T>);
  } else {
    return ElementType::kUndefined;
  }
}

}  // namespace detail

/// The element type that the C++ type `T` stands for.
template <class T>
inline constexpr ElementType kElementTypeOf = detail::element_type_of<std::remove_cv_t<T>>();

/// A C++ type that stands for a numeric element type. Characters do not, so that a string is never
/// taken for numbers.
template <class T>
concept Element = kElementTypeOf<T> != ElementType::kUndefined;

/// A vector, array or span of elements.
template <class Range>
concept ElementRange = std::ranges::contiguous_range<Range> && std::ranges::sized_range<Range> &&
                       Element<std::ranges::range_value_t<Range>>;

}  // namespace ortbind

#endif  // ORTBIND_CPP_ELEMENT_TYPE_HPP
