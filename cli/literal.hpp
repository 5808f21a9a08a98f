// Values that are typed on the command line, in JSON. This file links without the core.
#pragma once

#include <string_view>

#include "npy/array.hpp"

namespace ortbind::cli {

[[nodiscard]] bool is_literal(std::string_view text);

/// Reads a number, a boolean, a string, or nested lists of one of these, with no loss. `wanted` is
/// the type that the array is to be converted to. Throws npy::FormatError.
[[nodiscard]] npy::Array parse_literal(std::string_view text, ElementType wanted);

}  // namespace ortbind::cli
