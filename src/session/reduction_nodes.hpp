// Each reduction in ONNX's own operators, for whatever opset the model has.
#pragma once

#include "session/graph_editor.hpp"
#include "session/pooling_plan.hpp"

namespace ortbind::core {

/// Takes a value of the graph through the steps of one reduction. The arithmetic is done in float32
/// or wider, since a sum of float16 overflows at 65,504.
class ReductionNodes {
 public:
  /// `source` holds floats, and its rank is known.
  ReductionNodes(GraphEditor& editor, const Port& source);

  /// Leaves [batch, the other axes...].
  void pool(Reducer reducer, const PoolingPlan& plan);
  void normalize();

  // One of these ends the reduction, and names its result.
  void give(const std::string& name);
  void give_argmax(const std::string& name);
  void give_top_k(int64_t k, const std::string& values, const std::string& indices);

 private:
  std::string cast(const std::string& value, ElementType type);
  /// In the type of the arithmetic.
  std::string number(float value);
  void widen();
  /// For an operator whose axes are an attribute before opset `as_input_from`, and then an input.
  std::string along(const char* op_type, int as_input_from, const std::string& value, int64_t axis,
                    const std::vector<GraphEditor::Attribute>& attributes = {});
  std::string sum(const std::string& value, int64_t axis, bool keeps_axis);
  /// The sizes of the value's axes from `first` up to `end`.
  std::string sizes(int64_t first, int64_t end);
  void move_to_front(size_t batch_axis, size_t token_axis);
  /// 1 for a real token and 0 for padding, as [batch, tokens, 1...].
  std::string token_weights(const PoolingPlan& plan);
  void masked_mean(const std::string& weights);
  void masked_token(const std::string& weights, bool first);

  GraphEditor& editor_;
  std::string value_;
  int64_t rank_;
  ElementType type_;
  const ElementType source_type_;
  const ElementType wide_type_;
};

}  // namespace ortbind::core
