// numpy's .npy files. This folder takes only types from ortbind, so it links without the core.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <stdexcept>
#include <string>
#include <vector>

#include "ortbind/ortbind.hpp"

namespace ortbind::cli::npy {

/// An array in row-major order and in this machine's byte order.
struct Array {
  ElementType type = ElementType::kUndefined;
  Shape shape;
  std::vector<std::byte> bytes;      ///< For numbers. Booleans are 0 or 1.
  std::vector<std::string> strings;  ///< For strings. Unicode ones are UTF-8.

  bool operator==(const Array&) const = default;
};

/// Says what is wrong with a file, in words that follow its name.
class FormatError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Reads to the end of the stream. Memory grows with what is read, not with what a header claims.
[[nodiscard]] Array read(std::istream& stream);

/// Whether numpy has this type.
[[nodiscard]] bool can_hold(ElementType type);

/// Strings are written as Unicode, or all as bytes if one of them is not UTF-8.
void write(std::ostream& stream, const Array& array);

}  // namespace ortbind::cli::npy
