// Reads the structure of an ONNX model, which ORT's API does not show, and skips its weights.
#pragma once

#include <cstdint>
#include <cstdio>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace ortbind::core {

struct OnnxNode {
  std::string op_type;
  std::string domain;
  /// An operand that is left out is "".
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  /// The attributes that are integers or short lists of them.
  std::map<std::string, std::vector<int64_t>, std::less<>> attributes;

  /// "" past the last one.
  [[nodiscard]] const std::string& input(size_t index) const;
  [[nodiscard]] const std::string& output(size_t index) const;
  [[nodiscard]] int64_t attribute(std::string_view name, int64_t otherwise) const;
  /// Whether ONNX or ORT defines it, so that its type says what it does.
  [[nodiscard]] bool is_standard() const;
};

struct OnnxAxis {
  /// -1 if it is free.
  int64_t size = -1;
  /// Of a port's axis only.
  std::string name;
};

/// The main graph.
struct OnnxGraph {
  std::vector<OnnxNode> nodes;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  /// Of the ports, weights and inner values that declare one.
  std::unordered_map<std::string, std::vector<OnnxAxis>> shapes;
  /// The int64 weights and constants that are short enough to be axes or shapes.
  std::unordered_map<std::string, std::vector<int64_t>> constants;
  /// The weights and constants that are stored as sparse tensors.
  std::set<std::string> sparse_values;

  /// Those of subgraphs, each after the nodes that it reads, and the shapes of their weights.
  std::vector<OnnxNode> inner_nodes;
  std::unordered_map<std::string, std::vector<OnnxAxis>> inner_shapes;

  // These count subgraphs and functions too.
  std::set<std::string> operators;
  std::unordered_map<std::string, int> readers;

  /// Of the inputs' dimensions, in lower case.
  std::set<std::string> denotations;
};

/// Nothing for what is not a model in ONNX's format.
std::optional<OnnxGraph> read_onnx(std::string_view model);
std::optional<OnnxGraph> read_onnx(std::FILE* model);

}  // namespace ortbind::core
