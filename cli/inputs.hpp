// Turns files and literals into the values of a model.
#pragma once

#include <string>
#include <vector>

#include "ortbind/ortbind.hpp"
#include "sources.hpp"

namespace ortbind::cli {

struct Input {
  Port port;
  Tensor tensor;  ///< On the host, and of the port's element type.
};

/// On the host. An input gets its port's element type, with a note if a file has another. An
/// expected output keeps the type that its file has.
[[nodiscard]] Value read_value(const Source& source, const Side& side);

/// The same for pairs of NAME=FILE, all of which must be tensors.
[[nodiscard]] std::vector<Input> read_inputs(const Session& session,
                                             const std::vector<std::string>& pairs);

[[nodiscard]] bool is_given(const std::vector<Input>& inputs, const Port& port);

/// Makes each optional input that is not among `inputs` empty.
void bind_absent_optionals(Binding& binding, const Session& session,
                           const std::vector<Input>& inputs);

}  // namespace ortbind::cli
