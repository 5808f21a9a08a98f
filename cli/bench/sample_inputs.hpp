#pragma once

#include <vector>

#include "commands.hpp"
#include "inputs.hpp"

namespace ortbind::cli {

/// The inputs that `--input` gives, and made-up ones for the rest. A free dimension takes its size
/// from `--dim`, else from a given input or the model's layout, else it is 1, with a note.
[[nodiscard]] std::vector<Input> sample_inputs(const Session& session, const Arguments& arguments);

}  // namespace ortbind::cli
