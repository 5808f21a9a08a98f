// The session option reduce.NAME: outputs that the model computes from its own, on its device.
#pragma once

#include "runtime/options.hpp"
#include "session/model_layout.hpp"

namespace ortbind::core {

struct ReducedOutput {
  std::string name;
  /// What it keeps of the axes of the output that it was made from.
  std::vector<TracedAxis> axes;
  AxisFact batch;
  AxisFact tokens;
  /// The axes that it works across with no mask. Rows or padding added to them change it.
  PortAxes unmasked_axes;
};

bool has_reductions(const Options& options);

/// `model` has its ports and its layout, and its native session can still be edited.
std::vector<ReducedOutput> add_reductions(const Session& model, const Options& options);

}  // namespace ortbind::core
