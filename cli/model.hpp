// Loads the runtime and the model that the command line names.
#pragma once

#include <string>
#include <vector>

#include "commands.hpp"
#include "ortbind/ortbind.hpp"

namespace ortbind::cli {

/// From words of the form KEY=VALUE.
[[nodiscard]] Options as_options(const std::vector<std::string>& pairs);

void load_runtime(const Arguments& arguments);

/// Loads the runtime too, and notes what "auto" chose.
[[nodiscard]] Session open_model(const Arguments& arguments);

/// Such as "float32[2, 3]".
[[nodiscard]] std::string describe(ElementType type, const Shape& shape);

}  // namespace ortbind::cli
