#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tensor/tensor.hpp"

namespace ortbind::core {

enum class Role : uint8_t {
  kInput = ORTBIND_ROLE_INPUT,
  kOutput = ORTBIND_ROLE_OUTPUT,
  kInitializer = ORTBIND_ROLE_INITIALIZER,
};

inline constexpr int64_t kFreeDimension = -1;

/// An input or output of a model.
struct Port {
  std::string name;
  Role role = Role::kInput;
  /// Among the outputs, or among the inputs followed by the initializers.
  size_t index = 0;
  ValueType type;
  /// Nothing if even the rank is unknown.
  std::optional<Shape> shape;
  std::vector<std::string> dimension_names;

  /// Where the model wants or leaves it.
  Memory* place = nullptr;
  /// ORT may copy this input when it is bound, so it has to be bound again for each run.
  bool rebinds = false;
  /// This output is also an input. ORT writes no buffer for it, and returns the input itself.
  bool passes_through = false;
  /// What ORT allocates for this output must be freed before the run ends, so a result is a copy.
  bool must_be_copied = false;
  /// ORT returns this output as a sparse tensor, and a result is a dense copy.
  bool sparse = false;

  /// "input 'x'"
  [[nodiscard]] std::string title() const;
  /// "float32[batch, 3]"
  [[nodiscard]] std::string description() const;

  [[nodiscard]] bool admits(ShapeView extents) const;
  /// Refuses a value that the model would not take or could not give here.
  void check_value(Value& value) const;
  void check_tensor(ElementType element, ShapeView extents) const;
};

/// The ports of one role, without their places. Their indexes start at `first_index`.
std::vector<Port> read_ports(const OrtSession& session, Role role, size_t first_index);

}  // namespace ortbind::core
