#include "session/graph_scan.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "runtime/error.hpp"

namespace ortbind::core {
namespace {

/// Finds the operators that carry state. The numbers are the positions of their operands.
class StateFinder {
 public:
  StateFinder(const OnnxGraph& graph, GraphFacts& facts)
      : graph_(graph),
        facts_(facts),
        inputs_(graph.inputs.begin(), graph.inputs.end()),
        outputs_(graph.outputs.begin(), graph.outputs.end()) {}

  void visit(const OnnxNode& node) {
    const std::string& op = node.op_type;
    if (op == "GroupQueryAttention") {
      visit_grouped_attention(node);
    } else if (op == "TensorScatter") {
      facts_.write_indices = origin_of(node.input(2));
      note(node, 0, 0,
           {.op = StateOperator::kTensorScatter,
            .token_axis = node.attribute("axis", -2),
            .may_share_buffer = readers(node.input(0)) == 1});
    } else if (op == "Attention" && node.domain != "com.microsoft") {
      if (!node.input(6).empty()) {
        facts_.row_lengths = origin_of(node.input(6));
      }
      note(node, 4, 1, {.op = StateOperator::kAttention});
      note(node, 5, 2, {.op = StateOperator::kAttention});
    } else if (op == "MultiHeadAttention" && node.input(8).empty()) {
      note(node, 6, 1, {.op = StateOperator::kAttention});
      note(node, 7, 2, {.op = StateOperator::kAttention});
    } else if (op == "CausalConvWithState" || op == "LinearAttention") {
      note(node, 3, 1, {.op = StateOperator::kRecurrent});
    } else if (op == "Cast" || op == "Identity") {
      origins_[node.output(0)] = origin_of(node.input(0));
    }
  }

 private:
  [[nodiscard]] int readers(const std::string& value) const {
    const auto found = graph_.readers.find(value);
    return found != graph_.readers.end() ? found->second : 0;
  }

  /// The value that this one is a cast or a copy of.
  [[nodiscard]] std::string origin_of(const std::string& value) const {
    const auto found = origins_.find(value);
    return found != origins_.end() ? found->second : value;
  }

  void note(const OnnxNode& node, size_t past, size_t present, StateUse use) {
    use.output = node.output(present);
    if (inputs_.contains(node.input(past)) && outputs_.contains(use.output)) {
      facts_.state[node.input(past)] = std::move(use);
    }
  }

  void visit_grouped_attention(const OnnxNode& node) {
    facts_.last_positions = node.input(5);
    facts_.total_length = node.input(6);
    const bool slides = node.attribute("sliding_window_cache", 0) != 0;
    for (size_t half = 0; half < 2; ++half) {
      const bool alone = readers(node.input(3 + half)) == 1 && readers(node.output(1 + half)) == 0;
      note(node, 3 + half, 1 + half,
           {.op = StateOperator::kGroupQueryAttention,
            .may_share_buffer = alone,
            .window = slides ? std::max<int64_t>(node.attribute("local_window_size", 0), 0) : 0});
    }
  }

  const OnnxGraph& graph_;
  GraphFacts& facts_;
  std::unordered_set<std::string_view> inputs_;
  std::unordered_set<std::string_view> outputs_;
  std::unordered_map<std::string, std::string> origins_;
};

std::set<std::string> find_appended_inputs(const OnnxGraph& graph) {
  if (graph.operators.contains("If") || graph.operators.contains("Loop")) {
    // A subgraph reads values that its node does not list.
    return {graph.inputs.begin(), graph.inputs.end()};
  }
  std::unordered_set<std::string_view> appended;
  const auto is_appended = [&appended](const std::string& name) { return appended.contains(name); };
  for (const OnnxNode& node : std::views::reverse(graph.nodes)) {
    const std::string& op = node.op_type;
    const bool appends = op == "Concat" || op == "Pad" || contains(op, "Attention");
    if (appends || !node.is_standard() ||
        (op != "Shape" && std::ranges::any_of(node.outputs, is_appended))) {
      appended.insert(node.inputs.begin(), node.inputs.end());
      appended.erase("");
    }
  }
  std::set<std::string> inputs;
  std::ranges::copy_if(graph.inputs, std::inserter(inputs, inputs.end()), is_appended);
  return inputs;
}

GraphFacts facts_of(const std::optional<OnnxGraph>& graph) {
  if (!graph) {
    return {};
  }
  GraphFacts facts = {.known = true,
                      .has_grouped_attention = graph->operators.contains("GroupQueryAttention"),
                      .operators = graph->operators,
                      .axes = trace_axes(*graph),
                      .tables = find_table_sizes(*graph),
                      .appended_inputs = find_appended_inputs(*graph),
                      .sparse_values = graph->sparse_values,
                      .denotations = graph->denotations};
  StateFinder finder(*graph, facts);
  for (const OnnxNode& node : graph->nodes) {
    if (node.is_standard()) {
      finder.visit(node);
    }
  }
  for (const std::string& input : graph->inputs) {
    if (const auto shape = graph->shapes.find(input); shape != graph->shapes.end()) {
      for (const OnnxAxis& axis : shape->second) {
        facts.dimension_names.insert(axis.name);
      }
    }
  }
  facts.dimension_names.erase("");
  return facts;
}

}  // namespace

GraphFacts scan_model(std::string_view model) { return facts_of(read_onnx(model)); }

GraphFacts scan_model(std::FILE* model) { return facts_of(read_onnx(model)); }

}  // namespace ortbind::core
