// Follows axes through a graph's operators, to learn which axes of its ports are the same one.
// Dimension names play no part, and neither do sizes that merely happen to be equal.
#pragma once

#include "session/onnx_reader.hpp"

namespace ortbind::core {

/// Axes that have the same id have the same size in every run, or a size of 1 that is broadcast.
using AxisId = int32_t;

/// An axis that Concat lays end to end with the rest, which is -1 if that is several axes.
struct AxisPart {
  AxisId part = 0;
  AxisId rest = -1;

  bool operator==(const AxisPart&) const = default;
};

struct TracedAxis {
  AxisId id = 0;
  /// -1 unless the graph fixes it.
  int64_t size = -1;
  /// Of each Concat that gives this axis.
  std::vector<AxisPart> parts;
  /// As the file declares it, which a session may have replaced with a size.
  std::string name;

  bool operator==(const TracedAxis&) const = default;
};

struct AxisTrace {
  /// The last axes of each input and output: all of them, unless its rank is unknown.
  std::map<std::string, std::vector<TracedAxis>, std::less<>> ports;
  /// The ports that are known to have no axes, which ONNX Runtime 1.23 does not tell.
  std::set<std::string> scalars;
  /// The axes that some operator takes as its batch.
  std::set<AxisId> batches;
  /// The axes that count the tokens which some operator adds to a cache.
  std::set<AxisId> new_tokens;
  /// The axes along which positions affect each other, each with an operator that mixes them.
  std::map<AxisId, std::string> mixed;
  /// An operator that reduces the inputs' data to one value, whatever its axes have become; else
  /// "".
  std::string mixes_all;

  bool operator==(const AxisTrace&) const = default;
};

/// An operator that it does not know ends the trace there.
AxisTrace trace_axes(const OnnxGraph& graph);

}  // namespace ortbind::core
