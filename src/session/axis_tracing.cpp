#include "session/axis_tracing.hpp"

#include <algorithm>
#include <numeric>

#include "ortbind/ortbind.h"
#include "runtime/error.hpp"
#include "session/axis_sets.hpp"

namespace ortbind::core {
namespace {

using Ids = std::vector<AxisId>;

/// The last axes of a value.
struct Axes {
  Ids ids;
  bool has_known_rank = false;
};

/// `list` has a space before and after each name.
bool is_among(const std::string& op_type, std::string_view list) {
  return contains(list, text(" ", op_type, " "));
}

/// Their first output has the shape of their first input.
constexpr std::string_view kShapeKeepers =
    " Abs BiasGelu Cast CastLike Clip Cos CumSum DequantizeLinear Dropout Elu Erf Exp FastGelu Gelu"
    " HardSigmoid Identity LayerNormalization LeakyRelu Log LogSoftmax LpNormalization Neg Not"
    " QuantizeLinear QuickGelu RMSNormalization Reciprocal Relu RotaryEmbedding Sigmoid"
    " SimplifiedLayerNormalization Sin SkipLayerNormalization SkipSimplifiedLayerNormalization"
    " Softmax Softplus Sqrt Swish Tanh ";
constexpr std::string_view kBroadcasters =
    " Add And Div Equal Greater GreaterOrEqual Less LessOrEqual Max Mean Min Mod Mul Or PRelu Pow"
    " Sub Sum Where Xor ";
constexpr std::string_view kReducers = " ReduceL2 ReduceMax ReduceMean ReduceMin ReduceSum ";

std::optional<size_t> axis_within(int64_t axis, size_t rank) {
  const auto count = static_cast<int64_t>(rank);
  if (axis < -count || axis >= count) {
    return std::nullopt;
  }
  return static_cast<size_t>(axis < 0 ? axis + count : axis);
}

class AxisTracer : AxisSets {
 public:
  explicit AxisTracer(const OnnxGraph& graph)
      : graph_(graph), inputs_(graph.inputs.begin(), graph.inputs.end()) {}

  AxisTrace trace() {
    std::ranges::copy_if(graph_.inputs, std::inserter(data_, data_.end()), [&](const auto& name) {
      const auto found = graph_.shapes.find(name);
      return found == graph_.shapes.end() ||
             std::ranges::any_of(found->second, [](const auto& axis) { return axis.size < 0; });
    });
    for (const OnnxNode& node : graph_.nodes) {
      if (node.is_standard()) {
        follow(node);
        note_mixed_axes(node);
      }
      if (!is_among(node.op_type, " Shape Size ") &&
          std::ranges::any_of(node.inputs, [&](const auto& one) { return data_.contains(one); })) {
        data_.insert(node.outputs.begin(), node.outputs.end());
        data_.erase("");
      }
    }
    AxisTrace trace;
    for (const auto* names : {&graph_.inputs, &graph_.outputs}) {
      for (const std::string& name : *names) {
        trace.ports[name] = describe_port(name);
        if (const Axes axes = axes_of(name); axes.has_known_rank && axes.ids.empty()) {
          trace.scalars.insert(name);
        }
      }
    }
    for (const AxisId id : batches_) {
      trace.batches.insert(root(id));
    }
    for (const AxisId id : new_tokens_) {
      trace.new_tokens.insert(root(id));
    }
    trace.mixes_all = mixes_all_;
    for (const auto& [id, op] : mixed_) {
      trace.mixed.emplace(root(id), op);
    }
    return trace;
  }

 private:
  /// Adds what the file declares to what was traced.
  Axes& store(const std::string& name, Axes axes) {
    const auto declared = graph_.shapes.find(name);
    if (declared != graph_.shapes.end() && declared->second.size() <= ORTBIND_MAX_RANK) {
      const std::vector<OnnxAxis>& shape = declared->second;
      axes = with_rank(std::move(axes), shape.size());
      for (size_t axis = 0; axis < shape.size(); ++axis) {
        set_size(axes.ids[axis], shape[axis].size);
      }
    }
    return values_[name] = axes.ids.size() <= ORTBIND_MAX_RANK ? std::move(axes) : Axes{};
  }

  Axes with_rank(Axes axes, size_t rank) {
    if (axes.has_known_rank ? axes.ids.size() != rank : axes.ids.size() > rank) {
      axes.ids.clear();
    }
    while (axes.ids.size() < rank) {
      axes.ids.insert(axes.ids.begin(), new_axis());
    }
    axes.has_known_rank = true;
    return axes;
  }

  Axes axes_of(const std::string& name) {
    if (name.empty()) {
      return {};
    }
    const auto found = values_.find(name);
    return found != values_.end() ? found->second : store(name, {});
  }

  /// For an operand that its operator requires to have this rank.
  Ids require_rank(const std::string& name, size_t rank) {
    const Axes axes = with_rank(axes_of(name), rank);
    if (!name.empty()) {
      values_[name] = axes;
    }
    return axes.ids;
  }

  void set_output(const OnnxNode& node, size_t output, Ids ids, bool has_known_rank = true) {
    if (!node.output(output).empty()) {
      store(node.output(output), {std::move(ids), has_known_rank});
    }
  }

  /// An attribute, or in newer opsets a constant operand. Null if the run decides it.
  const std::vector<int64_t>* list_of(const OnnxNode& node, std::string_view name, size_t operand) {
    if (const auto found = node.attributes.find(name); found != node.attributes.end()) {
      return &found->second;
    }
    const auto found = graph_.constants.find(node.input(operand));
    return found != graph_.constants.end() && !inputs_.contains(found->first) ? &found->second
                                                                              : nullptr;
  }

  /// Marks the axes of a list; nothing if the list or the rank is unknown.
  static std::optional<std::vector<bool>> axis_mask(const std::vector<int64_t>* list, size_t rank) {
    if (list == nullptr || list->empty()) {
      return std::nullopt;
    }
    std::vector<bool> marked(rank);
    for (const int64_t entry : *list) {
      const auto axis = axis_within(entry, rank);
      if (!axis || marked[*axis]) {
        return std::nullopt;
      }
      marked[*axis] = true;
    }
    return marked;
  }

  Axes broadcast(const Axes& one, const Axes& other) {
    const bool one_is_longer = one.ids.size() >= other.ids.size();
    const Axes& shorter = one_is_longer ? other : one;
    Axes result = one_is_longer ? one : other;
    const size_t extra = result.ids.size() - shorter.ids.size();
    for (size_t axis = 0; axis < result.ids.size(); ++axis) {
      AxisId& id = result.ids[axis];
      if (axis < extra) {
        id = !shorter.has_known_rank && size_of(id) == 1 ? new_axis() : id;
      } else if (size_of(id) == 1) {
        id = shorter.ids[axis - extra];
      } else if (size_of(shorter.ids[axis - extra]) != 1) {
        unite(id, shorter.ids[axis - extra]);
      }
    }
    result.has_known_rank = one.has_known_rank && other.has_known_rank;
    return result;
  }

  void follow(const OnnxNode& node) {
    const std::string& op = node.op_type;
    if (is_among(op, kShapeKeepers)) {
      const Axes axes = axes_of(node.input(0));
      set_output(node, 0, axes.ids, axes.has_known_rank);
      if (op.starts_with("Skip")) {
        set_output(node, 3, axes.ids, axes.has_known_rank);
      }
    } else if (is_among(op, kBroadcasters)) {
      Axes result = {{}, true};
      for (const std::string& operand : node.inputs) {
        result = broadcast(result, axes_of(operand));
      }
      set_output(node, 0, result.ids, result.has_known_rank);
    } else if (is_among(op, " MatMul MatMulNBits Gemm ")) {
      follow_product(node);
    } else if (is_among(op, " RNN GRU LSTM ")) {
      follow_recurrence(node);
    } else if (op == "GroupQueryAttention") {
      follow_grouped_attention(node);
    } else if (is_among(op, " Attention LinearAttention CausalConvWithState Conv TensorScatter ")) {
      follow_layer(node);
    } else if (op == "Concat") {
      follow_concat(node);
    } else if (const Axes data = axes_of(node.input(0)); data.has_known_rank) {
      follow_rearrangement(node, data.ids);
    }
  }

  /// Notes the axes of its first operand that a node sums, sorts, normalises or picks along.
  void note_mixed_axes(const OnnxNode& node) {
    const std::string& op = node.op_type;
    const Axes data = axes_of(node.input(0));
    const std::vector<int64_t>* listed = nullptr;
    std::vector<int64_t> along;
    if (op.starts_with("Reduce") || op == "CumSum") {
      listed = list_of(node, "axes", 1);
      const bool is_left_out = listed != nullptr ? listed->empty() : node.input(1).empty();
      if (is_left_out && node.attribute("noop_with_empty_axes", 0) == 0) {
        mixes_all_ = data_.contains(node.input(0)) ? op : mixes_all_;
        along.resize(data.ids.size());
        std::iota(along.begin(), along.end(), -std::ssize(along));
      }
    } else if (is_among(op, " Softmax LogSoftmax Hardmax TopK LpNormalization ")) {
      along = {node.attribute("axis", -1)};
    } else if (is_among(op, " ArgMax ArgMin Gather GatherElements ")) {
      along = {node.attribute("axis", 0)};
    } else if (op == "MatMul") {
      along = {-1};
    } else if (op == "Gemm") {
      along = {node.attribute("transA", 0) != 0 ? -2 : -1};
    } else if (op == "BatchNormalization" && node.attribute("training_mode", 0) != 0) {
      along = {0};
    }
    for (const int64_t entry : listed != nullptr && along.empty() ? *listed : along) {
      if (const auto axis = axis_within(entry, data.ids.size());
          axis && (entry < 0 || data.has_known_rank)) {
        mixed_.emplace_back(data.ids[*axis], op);
      }
    }
  }

  void follow_product(const OnnxNode& node) {
    if (node.op_type == "Gemm") {
      const Ids left = require_rank(node.input(0), 2);
      const Ids right = require_rank(node.input(1), 2);
      const size_t rows = node.attribute("transA", 0) != 0 ? 1 : 0;
      const size_t columns = node.attribute("transB", 0) != 0 ? 0 : 1;
      unite(left[1 - rows], right[1 - columns]);
      const Axes product = {{left[rows], right[columns]}, true};
      set_output(node, 0, with_rank(broadcast(product, axes_of(node.input(2))), 2).ids);
      return;
    }
    Axes left = axes_of(node.input(0));
    Axes right =
        node.op_type == "MatMul"
            ? axes_of(node.input(1))
            : Axes{{new_axis(node.attribute("K", -1)), new_axis(node.attribute("N", -1))}, true};
    if (right.ids.size() < 2 || (left.has_known_rank && left.ids.size() < 2)) {
      return;
    }
    const AxisId columns = right.ids.back();
    if (left.ids.size() < 2) {
      set_output(node, 0, {columns}, false);
      return;
    }
    unite(left.ids.back(), right.ids[right.ids.size() - 2]);
    const AxisId rows = left.ids[left.ids.size() - 2];
    left.ids.resize(left.ids.size() - 2);
    right.ids.resize(right.ids.size() - 2);
    Axes result = broadcast(left, right);
    result.ids.insert(result.ids.end(), {rows, columns});
    set_output(node, 0, result.ids, result.has_known_rank);
  }

  void follow_recurrence(const OnnxNode& node) {
    constexpr size_t kFirstState = 5;
    const bool batch_first = node.attribute("layout", 0) != 0;
    const Ids data = require_rank(node.input(0), 3);
    const AxisId batch = data[batch_first ? 0 : 1];
    const AxisId steps = data[batch_first ? 1 : 0];
    const AxisId directions = require_rank(node.input(1), 3)[0];
    const AxisId hidden = new_axis(node.attribute("hidden_size", -1));
    const Ids state = batch_first ? Ids{batch, directions, hidden} : Ids{directions, batch, hidden};
    batches_.push_back(batch);
    set_output(node, 0,
               batch_first ? Ids{batch, steps, directions, hidden}
                           : Ids{steps, directions, batch, hidden});
    for (size_t half = 0; half < 2; ++half) {
      const Ids initial = require_rank(node.input(kFirstState + half), 3);
      for (size_t axis = 0; axis < state.size(); ++axis) {
        unite(state[axis], initial[axis]);
      }
      set_output(node, 1 + half, state);
    }
  }

  void follow_grouped_attention(const OnnxNode& node) {
    constexpr size_t kPastKey = 3;
    constexpr int64_t kMostHeads = int64_t{1} << 20;
    const Ids query = require_rank(node.input(0), 3);
    const bool packed = node.input(1).empty();
    const int64_t heads = std::clamp<int64_t>(node.attribute("num_heads", 0), 0, kMostHeads);
    const int64_t key_heads = std::clamp<int64_t>(node.attribute("kv_num_heads", 0), 0, kMostHeads);
    batches_.push_back(query[0]);
    new_tokens_.push_back(query[1]);
    const AxisId width = packed ? new_axis() : query[2];
    set_output(node, 0, {query[0], query[1], width});
    int64_t head = -1;
    if (heads > 0 && size_of(width) > 0) {
      head = size_of(width) / heads;
    } else if (heads > 0 && packed && size_of(query[2]) > 0) {
      head = size_of(query[2]) / (heads + (2 * key_heads));
    }
    // Two such values share a byte.
    head = head > 0 && node.attribute("kv_cache_bit_width", 0) == 4 ? head - (head / 2) : head;
    for (size_t half = 0; half < 2; ++half) {
      const Ids past = require_rank(node.input(kPastKey + half), 4);
      unite(query[0], past[0]);
      set_size(past[1], key_heads > 0 ? key_heads : -1);
      set_size(past[3], head);
      set_output(node, 1 + half, {past[0], past[1], new_axis(), past[3]});
    }
  }

  /// Operators that keep the batch on axis 0.
  void follow_layer(const OnnxNode& node) {
    const Axes first = axes_of(node.input(0));
    if (!first.has_known_rank || first.ids.size() < 2) {
      return;
    }
    const std::string& op = node.op_type;
    Ids result = first.ids;
    if (op == "TensorScatter") {
      const Ids update = require_rank(node.input(1), result.size());
      const auto tokens = axis_within(node.attribute("axis", -2), result.size());
      for (size_t axis = 0; tokens && axis < result.size(); ++axis) {
        if (axis == tokens) {
          new_tokens_.push_back(update[axis]);
        } else {
          unite(result[axis], update[axis]);
        }
      }
    } else if (op == "Conv") {
      std::generate(result.begin() + 1, result.end(), [this] { return new_axis(); });
      result[1] = require_rank(node.input(1), result.size())[0];
    } else if (op != "CausalConvWithState") {
      result.back() = new_axis();
    }
    batches_.push_back(result[0]);
    set_output(node, 0, result);
    if (op == "LinearAttention" || op == "CausalConvWithState") {
      const Axes state = axes_of(node.input(3));
      // With a window of states, that axis comes before the batch.
      if (state.has_known_rank && !state.ids.empty() && node.attribute("state_window", 0) == 0) {
        unite(result[0], state.ids[0]);
      }
      set_output(node, 1, state.ids, state.has_known_rank);
    }
  }

  void follow_concat(const OnnxNode& node) {
    size_t rank = 0;
    std::vector<std::string> operands;
    for (const std::string& name : node.inputs) {
      const Axes axes = axes_of(name);
      if (std::ranges::none_of(axes.ids, [this](AxisId id) { return size_of(id) == 0; })) {
        rank = axes.has_known_rank ? axes.ids.size() : rank;
        operands.push_back(name);
      }
    }
    const auto along = axis_within(node.attribute("axis", 0), rank);
    if (!along) {
      return;
    }
    Ids result = require_rank(operands.front(), rank);
    Ids parts;
    for (const std::string& name : operands) {
      const Ids ids = require_rank(name, rank);
      parts.push_back(ids[*along]);
      for (size_t axis = 0; axis < rank; ++axis) {
        if (axis != along) {
          unite(result[axis], ids[axis]);
        }
      }
    }
    result[*along] = parts.size() == 1 ? parts.front() : new_axis();
    for (size_t i = 0; parts.size() > 1 && i < parts.size(); ++i) {
      member(result[*along]).parts.push_back({parts[i], parts.size() == 2 ? parts[1 - i] : -1});
    }
    set_output(node, 0, result);
  }

  void follow_rearrangement(const OnnxNode& node, const Ids& data) {
    const std::string& op = node.op_type;
    const auto axis = axis_within(node.attribute("axis", 0), data.size());
    std::optional<Ids> result;
    if (op == "Transpose") {
      result = transposed(node, data);
    } else if (op == "Reshape") {
      result = reshaped(node, data);
    } else if (op == "Unsqueeze") {
      result = unsqueezed(node, data);
    } else if (op == "Squeeze" || op == "Slice" || is_among(op, kReducers)) {
      result = without_axes(node, data);
    } else if (op == "Gather" && axis && axes_of(node.input(1)).has_known_rank) {
      const Ids indices = axes_of(node.input(1)).ids;
      result = data;
      const auto place = result->erase(result->begin() + static_cast<std::ptrdiff_t>(*axis));
      result->insert(place, indices.begin(), indices.end());
    } else if (op == "Split" && axis) {
      for (size_t output = 0; output < node.outputs.size(); ++output) {
        Ids part = data;
        part[*axis] = new_axis();
        set_output(node, output, part);
      }
    }
    if (result) {
      set_output(node, 0, *result);
    }
  }

  static std::optional<Ids> transposed(const OnnxNode& node, const Ids& data) {
    const auto order = node.attributes.find("perm");
    if (order == node.attributes.end()) {
      return Ids(data.rbegin(), data.rend());
    }
    if (!axis_mask(&order->second, data.size())) {
      return std::nullopt;
    }
    Ids result;
    for (const int64_t axis : order->second) {
      result.push_back(data[*axis_within(axis, data.size())]);
    }
    return result;
  }

  std::optional<Ids> reshaped(const OnnxNode& node, const Ids& data) {
    const auto* shape = list_of(node, "shape", 1);
    if (shape == nullptr || node.attribute("allowzero", 0) != 0) {
      return std::nullopt;
    }
    Ids result;
    for (const int64_t size : *shape) {
      const size_t axis = result.size();
      result.push_back(size == 0 && axis < data.size() ? data[axis] : new_axis(size));
    }
    return result;
  }

  std::optional<Ids> unsqueezed(const OnnxNode& node, const Ids& data) {
    const auto* list = list_of(node, "axes", 1);
    const auto added = axis_mask(list, data.size() + (list != nullptr ? list->size() : 0));
    if (!added) {
      return std::nullopt;
    }
    Ids result;
    auto next = data.begin();
    for (const bool is_new : *added) {
      result.push_back(is_new ? new_axis(1) : *next++);
    }
    return result;
  }

  /// The axes that the node lists are cut, reduced to 1 or dropped.
  std::optional<Ids> without_axes(const OnnxNode& node, const Ids& data) {
    const bool cuts = node.op_type == "Slice";
    const bool drops = node.op_type == "Squeeze" || (!cuts && node.attribute("keepdims", 1) == 0);
    const auto listed = axis_mask(list_of(node, "axes", cuts ? 3 : 1), data.size());
    if (!listed) {
      return std::nullopt;
    }
    Ids result;
    for (size_t axis = 0; axis < data.size(); ++axis) {
      if (!(*listed)[axis]) {
        result.push_back(data[axis]);
      } else if (!drops) {
        result.push_back(new_axis(cuts ? -1 : 1));
      }
    }
    return result;
  }

  std::vector<TracedAxis> describe_port(const std::string& name) {
    const Ids ids = axes_of(name).ids;
    const auto declared = graph_.shapes.find(name);
    const bool has_names = declared != graph_.shapes.end() && declared->second.size() == ids.size();
    std::vector<TracedAxis> axes;
    for (const AxisId id : ids) {
      TracedAxis axis = {root(id), size_of(id), member(root(id)).parts,
                         has_names ? declared->second[axes.size()].name : ""};
      for (AxisPart& each : axis.parts) {
        each = {root(each.part), each.rest >= 0 ? root(each.rest) : -1};
      }
      axes.push_back(std::move(axis));
    }
    return axes;
  }

  const OnnxGraph& graph_;
  std::set<std::string_view> inputs_;
  std::unordered_map<std::string, Axes> values_;
  Ids batches_;
  Ids new_tokens_;
  std::vector<std::pair<AxisId, std::string>> mixed_;
  /// The values that are computed from the elements of an input with a free dimension.
  std::set<std::string> data_;
  std::string mixes_all_;
};

}  // namespace

AxisTrace trace_axes(const OnnxGraph& graph) { return AxisTracer(graph).trace(); }

}  // namespace ortbind::core
