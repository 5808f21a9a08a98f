#include "session/reduction_nodes.hpp"

#include <limits>
#include <numeric>

namespace ortbind::core {
namespace {

/// Added to a divisor, it turns 0 / 0 into 0, and is lost in the rounding of any usual one. Max or
/// Clip would do the same, but not on every provider or at every opset.
constexpr float kTiny = 1e-24F;

// The opsets from which these operators exist, or take an input in place of an attribute.
constexpr int kOpsetOfWhere = 9;
constexpr int kOpsetOfTopKInput = 10;
constexpr int kOpsetOfCumSum = 11;
constexpr int kOpsetOfAxesInput = 13;
constexpr int kOpsetOfMeanAxesInput = 18;

}  // namespace

ReductionNodes::ReductionNodes(GraphEditor& editor, const Port& source)
    : editor_(editor),
      value_(source.name),
      rank_(std::ssize(source.dimension_names)),
      type_(source.type.element),
      source_type_(type_),
      wide_type_(type_ == ElementType::kFloat64 ? type_ : ElementType::kFloat32) {}

std::string ReductionNodes::cast(const std::string& value, ElementType type) {
  return editor_.add("Cast", {value}, {{"to", {to_ort(type)}}});
}

std::string ReductionNodes::number(float value) {
  const std::string single = editor_.real(value);
  return wide_type_ == ElementType::kFloat32 ? single : cast(single, wide_type_);
}

void ReductionNodes::widen() {
  if (type_ != wide_type_) {
    value_ = cast(value_, wide_type_);
    type_ = wide_type_;
  }
}

std::string ReductionNodes::along(const char* op_type, int as_input_from, const std::string& value,
                                  int64_t axis,
                                  const std::vector<GraphEditor::Attribute>& attributes) {
  if (editor_.opset() >= as_input_from) {
    return editor_.add(op_type, {value, editor_.list({axis})}, attributes);
  }
  std::vector<GraphEditor::Attribute> all = attributes;
  all.push_back({"axes", {axis}, true});
  return editor_.add(op_type, {value}, all);
}

std::string ReductionNodes::sum(const std::string& value, int64_t axis, bool keeps_axis) {
  return along("ReduceSum", kOpsetOfAxesInput, value, axis, {{"keepdims", {keeps_axis ? 1 : 0}}});
}

std::string ReductionNodes::sizes(int64_t first, int64_t end) {
  GraphEditor::Integers axes(static_cast<size_t>(end - first));
  std::iota(axes.begin(), axes.end(), first);
  return editor_.add("Gather", {editor_.add("Shape", {value_}), editor_.list(axes)});
}

void ReductionNodes::move_to_front(size_t batch_axis, size_t token_axis) {
  GraphEditor::Integers order = {static_cast<int64_t>(batch_axis),
                                 static_cast<int64_t>(token_axis)};
  if (order[0] == 0 && order[1] == 1) {
    return;
  }
  for (int64_t axis = 0; axis < rank_; ++axis) {
    if (axis != order[0] && axis != order[1]) {
      order.push_back(axis);
    }
  }
  value_ = editor_.add("Transpose", {value_}, {{"perm", order, true}});
}

std::string ReductionNodes::token_weights(const PoolingPlan& plan) {
  GraphEditor& graph = editor_;
  std::string weights = cast(cast(plan.mask->name, ElementType::kBool), wide_type_);
  if (plan.mask_is_transposed) {
    weights = graph.add("Transpose", {weights}, {{"perm", {1, 0}, true}});
  }
  if (plan.columns == MaskColumns::kLastOnes) {
    const std::string start = graph.add("Sub", {graph.list({0}), sizes(1, 2)});
    const std::string end = graph.list({std::numeric_limits<int32_t>::max()});
    weights = graph.add("Slice", {weights, start, end, graph.list({1})});
  } else if (plan.columns == MaskColumns::kCounted) {
    // Range would be shorter, but it runs on the host, which rules out a CUDA graph.
    const std::string head =
        graph.add("Slice", {weights, graph.list({0}), sizes(1, 2), graph.list({1})});
    const std::string ones = cast(graph.add("Less", {head, number(2)}), wide_type_);
    const std::string places = graph.add("CumSum", {ones, graph.scalar(1)}, {{"exclusive", {1}}});
    weights = cast(graph.add("Less", {places, sum(weights, 1, true)}), wide_type_);
  }
  // These two fail for a mask of another shape, which broadcasting could accept. The second alone
  // would take any with as many elements. The 0 keeps the mask's own number of rows. It is not put
  // there by Concat, because ORT's optimiser would then replace the tokens by -1.
  weights = graph.add("Reshape", {weights, graph.add("Mul", {sizes(0, 2), graph.list({0, 1})})});
  const std::string ones = graph.list(GraphEditor::Integers(static_cast<size_t>(rank_ - 2), 1));
  return graph.add("Reshape", {weights, graph.add("Concat", {sizes(0, 2), ones}, {{"axis", {0}}})});
}

void ReductionNodes::masked_mean(const std::string& weights) {
  widen();
  // Not a product with the weights: models leave anything at padded places, NaN included.
  const std::string real =
      editor_.add("Where", {cast(weights, ElementType::kBool), value_, number(0)});
  const std::string count = editor_.add("Add", {sum(weights, 1, false), number(kTiny)});
  value_ = editor_.add("Div", {sum(real, 1, false), count});
}

void ReductionNodes::masked_token(const std::string& weights, bool first) {
  GraphEditor& graph = editor_;
  // The wanted token has the one highest count, so it does not matter how ArgMax breaks ties.
  const std::string counts =
      graph.add("CumSum", {weights, graph.scalar(1)}, {{"reverse", {first ? 1 : 0}}});
  const std::string place =
      graph.add("ArgMax", {graph.add("Mul", {counts, weights})}, {{"axis", {1}}});
  const std::string shape =
      graph.add("Concat", {graph.list({1, 1}), sizes(2, rank_)}, {{"axis", {0}}});
  const std::string places = graph.add("Expand", {cast(place, ElementType::kInt32), shape});
  value_ = graph.add("GatherElements", {value_, places}, {{"axis", {1}}});
  widen();
  const std::string has_token = cast(sum(weights, 1, true), ElementType::kBool);
  value_ =
      along("Squeeze", kOpsetOfAxesInput, graph.add("Where", {has_token, value_, number(0)}), 1);
}

void ReductionNodes::pool(Reducer reducer, const PoolingPlan& plan) {
  const bool is_mean = reducer == Reducer::kMean;
  const int needed = is_mean && plan.columns == MaskColumns::kSame ? kOpsetOfWhere : kOpsetOfCumSum;
  if (plan.mask != nullptr && editor_.opset() < needed) {
    fail(Code::kUnsupported, "pooling this way by a mask needs opset ", needed,
         ", but the model has opset ", editor_.opset(),
         "; convert it with onnx.version_converter, or give none as the mask");
  }
  move_to_front(plan.batch_axis, plan.token_axis);
  if (plan.mask != nullptr && is_mean) {
    masked_mean(token_weights(plan));
  } else if (plan.mask != nullptr) {
    masked_token(token_weights(plan), reducer == Reducer::kFirst);
  } else if (is_mean) {
    widen();
    value_ = along("ReduceMean", kOpsetOfMeanAxesInput, value_, 1, {{"keepdims", {0}}});
  } else {
    const std::string place = editor_.scalar(reducer == Reducer::kFirst ? 0 : -1);
    value_ = editor_.add("Gather", {value_, place}, {{"axis", {1}}});
  }
  --rank_;
}

void ReductionNodes::normalize() {
  widen();
  const std::string squares = sum(editor_.add("Mul", {value_, value_}), rank_ - 1, true);
  const std::string norm = editor_.add("Sqrt", {editor_.add("Add", {squares, number(kTiny)})});
  value_ = editor_.add("Div", {value_, norm});
}

void ReductionNodes::give(const std::string& name) {
  if (type_ == source_type_) {
    editor_.add_named("Identity", {value_}, {name});
  } else {
    editor_.add_named("Cast", {value_}, {name}, {{"to", {to_ort(source_type_)}}});
  }
}

void ReductionNodes::give_argmax(const std::string& name) {
  widen();
  editor_.add_named("ArgMax", {value_}, {name}, {{"axis", {rank_ - 1}}, {"keepdims", {0}}});
}

void ReductionNodes::give_top_k(int64_t k, const std::string& values, const std::string& indices) {
  widen();
  const std::string wide_values = text("ortbind/reduction/", values);
  if (editor_.opset() >= kOpsetOfTopKInput) {
    editor_.add_named("TopK", {value_, editor_.list({k})}, {wide_values, indices},
                      {{"axis", {rank_ - 1}}});
  } else {
    editor_.add_named("TopK", {value_}, {wide_values, indices},
                      {{"axis", {rank_ - 1}}, {"k", {k}}});
  }
  value_ = wide_values;
  give(values);
}

}  // namespace ortbind::core
