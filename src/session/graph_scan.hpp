// What a session keeps of its model's graph, such as how its attention treats the cache.
#pragma once

#include "session/axis_tracing.hpp"
#include "session/table_sizes.hpp"

namespace ortbind::core {

enum class StateOperator : uint8_t {
  kGroupQueryAttention,
  kTensorScatter,
  /// Attention or MultiHeadAttention, which append like Concat.
  kAttention,
  /// CausalConvWithState or LinearAttention, whose state keeps its shape.
  kRecurrent,
};

/// One operator that takes an input of the model as its past, and gives an output as its present.
struct StateUse {
  StateOperator op = StateOperator::kRecurrent;
  std::string output;
  /// A negative axis counts from the last.
  int64_t token_axis = 2;
  /// The two may be one buffer: the operator allows it, and no other node would notice.
  bool may_share_buffer = false;
  /// If not 0, the operator drops all but this many tokens once its buffer is full.
  int64_t window = 0;

  bool operator==(const StateUse&) const = default;
};

struct GraphFacts {
  /// False if the model was not there to be read, or is not in ONNX's format.
  bool known = false;
  /// GroupQueryAttention, which takes all padding to be on the right, is somewhere in the model.
  bool has_grouped_attention = false;
  /// Every operator type in the model, its subgraphs and its functions.
  std::set<std::string> operators;
  /// By input.
  std::map<std::string, StateUse> state;
  /// What GroupQueryAttention takes as seqlens_k and total_sequence_length.
  std::string last_positions;
  std::string total_length;
  /// What TensorScatter takes as write_indices, and Attention as nonpad_kv_seqlen.
  std::string write_indices;
  std::string row_lengths;
  AxisTrace axes;
  TableSizes tables;
  /// The inputs whose data reaches a node that may append to it.
  std::set<std::string> appended_inputs;
  /// The weights and constants that are stored as sparse tensors.
  std::set<std::string> sparse_values;
  /// Of the inputs' dimensions, before any is fixed. Denotations are in lower case.
  std::set<std::string> dimension_names;
  std::set<std::string> denotations;

  /// An operator that takes one scale from a whole tensor, with all its rows and padding; or "".
  [[nodiscard]] std::string dynamic_quantizer() const {
    const auto found = operators.lower_bound("DynamicQuantize");
    return found != operators.end() && found->starts_with("DynamicQuantize") ? *found : "";
  }

  bool operator==(const GraphFacts&) const = default;
};

/// Neither fails on malformed input, and both skip the weights.
GraphFacts scan_model(std::string_view model);
GraphFacts scan_model(std::FILE* model);

}  // namespace ortbind::core
