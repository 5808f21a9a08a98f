#pragma once

#include "ortbind/ortbind.hpp"

namespace ortbind::cli {

/// Booleans count as integers.
inline bool holds_integers(ElementType type) {
  using enum ElementType;
  for (const ElementType each : {kBool, kInt2, kInt4, kInt8, kInt16, kInt32, kInt64, kUint2, kUint4,
                                 kUint8, kUint16, kUint32, kUint64}) {
    if (type == each) {
      return true;
    }
  }
  return false;
}

inline bool holds_complex_numbers(ElementType type) {
  return type == ElementType::kComplex64 || type == ElementType::kComplex128;
}

}  // namespace ortbind::cli
