// ONNX's .pb files, as in its test data. This folder links without the core.
#pragma once

#include <string>
#include <string_view>

#include "stored_value.hpp"

namespace ortbind::cli::pb {

/// Reads a TensorProto. Memory grows with the bytes, not with the shape that they claim. These
/// functions throw npy::FormatError.
[[nodiscard]] npy::Array parse_tensor(std::string_view bytes);

/// A file does not say which message it is: a TensorProto, SequenceProto, MapProto or
/// OptionalProto.
[[nodiscard]] StoredValue parse(std::string_view bytes, Kind kind);

/// The name in such a message; empty if it has none.
[[nodiscard]] std::string name_in(std::string_view bytes, Kind kind);

}  // namespace ortbind::cli::pb
