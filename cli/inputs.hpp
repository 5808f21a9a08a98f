// Turns `--input NAME=FILE` into tensors.
#pragma once

#include <string>
#include <vector>

#include "ortbind/ortbind.hpp"

namespace ortbind::cli {

struct Input {
  Port port;
  Tensor tensor;  ///< On the host, and of the port's element type.
};

/// Notes each conversion of an element type.
[[nodiscard]] std::vector<Input> read_inputs(const Session& session,
                                             const std::vector<std::string>& pairs);

[[nodiscard]] bool is_given(const std::vector<Input>& inputs, const Port& port);

/// Makes each optional input that is not among `inputs` empty.
void bind_absent_optionals(Binding& binding, const Session& session,
                           const std::vector<Input>& inputs);

}  // namespace ortbind::cli
