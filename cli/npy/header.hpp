// The header of a .npy file: a Python dictionary with the type, the order and the shape.
#pragma once

#include <bit>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "npy/array.hpp"

namespace ortbind::cli::npy {

static_assert(std::endian::native == std::endian::little);

inline constexpr std::string_view kMagic = "\x93NUMPY";

/// How one element is stored.
struct Dtype {
  ElementType type = ElementType::kUndefined;
  char kind = 0;  ///< numpy's letter: b, i, u, f, c, S for bytes or U for Unicode.
  std::size_t bytes = 0;
  bool big_endian = false;
};

struct Header {
  Dtype dtype;
  bool fortran_order = false;
  Shape shape;
};

/// None for strings, and for the numbers that numpy lacks.
[[nodiscard]] std::optional<Dtype> numeric_dtype(ElementType type);

[[nodiscard]] Header parse_header(std::string_view dictionary);

/// The two halves of `read`, for a caller that looks at the header before it takes the data.
[[nodiscard]] Header read_header(std::istream& stream);
[[nodiscard]] Array read_data(std::istream& stream, const Header& header);

/// The length of the data that follows the header.
[[nodiscard]] std::size_t data_bytes(const Header& header);

/// All that comes before the data of a little-endian, row-major file.
[[nodiscard]] std::string format_header(const Dtype& dtype, const Shape& shape);

}  // namespace ortbind::cli::npy
