// Writes what a run returned: tensors as .npy, and what that cannot hold as JSON.
#pragma once

#include <iosfwd>
#include <string>

#include "ortbind/ortbind.hpp"

namespace ortbind::cli {

/// A type that numpy lacks is widened, with a note, to one that holds its values exactly.
void write_npy(std::ostream& stream, const Tensor& tensor, const std::string& name);

/// Sequences and tensors become lists, maps become objects, and an empty optional is null.
void write_json(std::ostream& stream, const Value& value);

}  // namespace ortbind::cli
