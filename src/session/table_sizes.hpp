// The sizes of the tables that a graph looks tokens and positions up in. Some devices do not notice
// an index past the end, and give a wrong number.
#pragma once

#include "session/onnx_reader.hpp"

namespace ortbind::core {

struct TableSizes {
  /// For an input whose values are indices: the rows of the smallest table that they go into.
  std::map<std::string, int64_t> by_input;
  /// The same for positions that the model counts itself, and for rotary tables. 0 if unknown.
  int64_t positions = 0;
  /// The rotary table is chosen during the run, or the largest of an input or of the positions is
  /// taken, as LongRoPE does.
  bool rotary_varies = false;
  /// GroupQueryAttention applies the rotary table itself.
  bool attention_rotates = false;

  /// 0 if it is unknown.
  [[nodiscard]] int64_t rows_for(const std::string& input) const {
    const auto found = by_input.find(input);
    return found != by_input.end() ? found->second : 0;
  }

  bool operator==(const TableSizes&) const = default;
};

TableSizes find_table_sizes(const OnnxGraph& graph);

}  // namespace ortbind::core
