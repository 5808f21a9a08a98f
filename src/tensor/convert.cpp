#include "tensor/convert.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <optional>

#include "runtime/error.hpp"
#include "tensor/small_float.hpp"

namespace ortbind::core {
namespace {

enum class Family : uint8_t { kBool, kUnsigned, kSigned, kFloat32, kFloat64, kSmallFloat };

struct Encoding {
  ElementType type;
  Family family;
  int bits;
};

Encoding encoding_of(ElementType type) {
  Family family = Family::kSmallFloat;
  const std::string_view name = name_of(type);
  if (type == ElementType::kBool) {
    family = Family::kBool;
  } else if (type == ElementType::kFloat32) {
    family = Family::kFloat32;
  } else if (type == ElementType::kFloat64) {
    family = Family::kFloat64;
  } else if (name.starts_with("uint")) {
    family = Family::kUnsigned;
  } else if (name.starts_with("int")) {
    family = Family::kSigned;
  }
  return {type, family, bits_of(type)};
}

/// Any element, exactly.
struct Number {
  bool is_integer = false;
  bool negative = false;
  uint64_t magnitude = 0;
  double real = 0;
};

template <typename Word>
uint64_t load_word(const unsigned char* bytes, int64_t index) {
  Word word;
  std::memcpy(&word, bytes + (index * sizeof word), sizeof word);
  return word;
}

template <typename Word>
void store_word(unsigned char* bytes, int64_t index, uint64_t bits) {
  const auto word = static_cast<Word>(bits);
  std::memcpy(bytes + (index * sizeof word), &word, sizeof word);
}

uint64_t load_bits(const unsigned char* bytes, int width, int64_t index) {
  switch (width) {
    case 64:
      return load_word<uint64_t>(bytes, index);
    case 32:
      return load_word<uint32_t>(bytes, index);
    case 16:
      return load_word<uint16_t>(bytes, index);
    default:
      return (bytes[index * width / 8] >> (index * width % 8)) & ((1U << width) - 1);
  }
}

/// Packed elements must be stored in order: the first of a byte clears the rest.
void store_bits(unsigned char* bytes, int width, int64_t index, uint64_t bits) {
  if (width == 64) {
    store_word<uint64_t>(bytes, index, bits);
  } else if (width == 32) {
    store_word<uint32_t>(bytes, index, bits);
  } else if (width == 16) {
    store_word<uint16_t>(bytes, index, bits);
  } else {
    unsigned char& byte = bytes[index * width / 8];
    const int64_t shift = index * width % 8;
    const uint64_t placed = (bits & ((1U << width) - 1)) << shift;
    byte = static_cast<unsigned char>(shift == 0 ? placed : byte | placed);
  }
}

Number decode(const Encoding& encoding, uint64_t bits) {
  switch (encoding.family) {
    case Family::kBool:
      return {.is_integer = true, .magnitude = bits != 0 ? 1U : 0U};
    case Family::kUnsigned:
      return {.is_integer = true, .magnitude = bits};
    case Family::kSigned: {
      const uint64_t sign = uint64_t{1} << (encoding.bits - 1);
      const bool negative = (bits & sign) != 0;
      return {true, negative, negative ? sign - (bits & ~sign) : bits};
    }
    case Family::kFloat32:
      return {.real = std::bit_cast<float>(static_cast<uint32_t>(bits))};
    case Family::kFloat64:
      return {.real = std::bit_cast<double>(bits)};
    default:
      return {.real = decode_small_float(encoding.type, static_cast<uint32_t>(bits))};
  }
}

std::optional<uint64_t> encode_integer(const Encoding& encoding, Number number) {
  if (!number.is_integer) {
    const double size = std::abs(number.real);
    if (!(size < 0x1p64)) {
      return std::nullopt;
    }
    number.negative = number.real < 0;
    number.magnitude = static_cast<uint64_t>(size);
    if (static_cast<double>(number.magnitude) != size) {
      return std::nullopt;
    }
  }
  const bool is_signed = encoding.family == Family::kSigned;
  const int value_bits = encoding.family == Family::kBool ? 1 : encoding.bits - (is_signed ? 1 : 0);
  const uint64_t most = ~uint64_t{0} >> (64 - value_bits);
  if (number.negative ? !is_signed || number.magnitude - 1 > most : number.magnitude > most) {
    return std::nullopt;
  }
  return number.negative ? 0 - number.magnitude : number.magnitude;
}

/// For a narrower type, the bits that a double lacks are kept as one, so it is rounded only once.
double to_double(const Number& number, bool for_narrower) {
  if (!number.is_integer) {
    return number.real;
  }
  constexpr uint64_t kLost = 0x7FF;
  uint64_t magnitude = number.magnitude;
  if (for_narrower && (magnitude >> 53U) != 0) {
    magnitude = (magnitude | ((magnitude & kLost) + kLost)) & ~kLost;
  }
  return number.negative ? -static_cast<double>(magnitude) : static_cast<double>(magnitude);
}

std::optional<uint64_t> encode(const Encoding& encoding, const Number& number) {
  switch (encoding.family) {
    case Family::kFloat64:
      return std::bit_cast<uint64_t>(to_double(number, false));
    case Family::kFloat32: {
      const double real = to_double(number, true);
      // From half a step past the largest float, a value would round to infinity.
      if (std::isfinite(real) && std::abs(real) >= 0x1.ffffffp127) {
        return std::nullopt;
      }
      return std::bit_cast<uint32_t>(static_cast<float>(real));
    }
    case Family::kSmallFloat:
      return encode_small_float(encoding.type, to_double(number, true));
    default:
      return encode_integer(encoding, number);
  }
}

std::string to_text(const Number& number) {
  if (number.is_integer) {
    return text(number.negative ? "-" : "", std::to_string(number.magnitude));
  }
  std::array<char, 32> digits{};
  static_cast<void>(std::snprintf(digits.data(), digits.size(), "%.15g", number.real));
  return digits.data();
}

}  // namespace

bool is_real(ElementType type) {
  return type != ElementType::kString && type != ElementType::kComplex64 &&
         type != ElementType::kComplex128;
}

void convert_values(void* target, ElementType target_type, const void* source,
                    ElementType source_type, int64_t first, int64_t count) {
  const Encoding from = encoding_of(source_type);
  const Encoding to = encoding_of(target_type);
  for (int64_t i = 0; i < count; ++i) {
    const Number number =
        decode(from, load_bits(static_cast<const unsigned char*>(source), from.bits, first + i));
    const auto bits = encode(to, number);
    if (!bits) {
      fail(Code::kTypeMismatch, "element ", i, " is ", to_text(number), ", which does not fit ",
           name_of(target_type));
    }
    store_bits(static_cast<unsigned char*>(target), to.bits, i, *bits);
  }
}

}  // namespace ortbind::core
