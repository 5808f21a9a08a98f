// Compares an output with what was expected of it.
#pragma once

#include <cstdint>
#include <string>

#include "ortbind/ortbind.hpp"

namespace ortbind::cli {

/// A float matches if it is within `absolute + relative * abs(expected)`.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

struct Difference {
  std::int64_t elements = 0;   ///< Those that were compared.
  std::int64_t differing = 0;  ///< Those of them that do not match.
  double largest = 0;          ///< The largest absolute error of any number.
  std::string reason;          ///< The first thing that does not match; empty if all does.

  [[nodiscard]] bool matches() const { return reason.empty(); }
  [[nodiscard]] std::string summary() const;
};

/// Numbers are compared by value, whatever their types. An output of integers, booleans or strings
/// must be equal. NaN matches only NaN, and an infinity only itself.
[[nodiscard]] Difference compare_values(const Value& got, const Value& expected,
                                        Tolerance tolerance);

}  // namespace ortbind::cli
