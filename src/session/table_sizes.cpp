#include "session/table_sizes.hpp"

#include <algorithm>
#include <utility>

namespace ortbind::core {
namespace {

class TableFinder {
 public:
  explicit TableFinder(const OnnxGraph& graph) : graph_(graph) {
    for (const std::string& input : graph.inputs) {
      origins_[input] = {Origin::kInput, input};
    }
  }

  TableSizes find() && {
    for (const auto* nodes : {&graph_.nodes, &graph_.inner_nodes}) {
      for (const OnnxNode& node : *nodes) {
        visit(node);
      }
    }
    return std::move(sizes_);
  }

 private:
  /// Where the elements of a value come from, however they are arranged.
  struct Origin {
    enum Kind : uint8_t { kWeight, kInput, kCounted, kChosen, kComputed };

    Kind kind = kWeight;
    /// Of the weight or input.
    std::string name;
    /// For a weight of two axes: the one that is now the first.
    size_t first_axis = 0;
    /// What has been added to an input or a count.
    int64_t offset = 0;

    [[nodiscard]] bool is_index() const { return kind == kInput || kind == kCounted; }
  };

  [[nodiscard]] Origin origin_of(const std::string& value) const {
    const auto found = origins_.find(value);
    return found != origins_.end() ? found->second : Origin{Origin::kWeight, value};
  }

  /// 0 unless it is a weight of two axes.
  [[nodiscard]] int64_t rows_of(const std::string& value) const {
    const Origin origin = origin_of(value);
    for (const auto* shapes : {&graph_.shapes, &graph_.inner_shapes}) {
      const auto found = shapes->find(origin.name);
      if (origin.kind == Origin::kWeight && found != shapes->end() && found->second.size() == 2) {
        return std::max<int64_t>(found->second[origin.first_axis].size, 0);
      }
    }
    return 0;
  }

  static void lower(int64_t& limit, int64_t rows) {
    limit = rows > 0 && (limit == 0 || rows < limit) ? rows : limit;
  }

  void note_lookup(const OnnxNode& node) {
    const Origin indices = origin_of(node.input(1));
    const int64_t rows = rows_of(node.input(0)) - indices.offset;
    if (indices.kind == Origin::kInput) {
      lower(sizes_.by_input[indices.name], rows);
    } else if (indices.kind == Origin::kCounted) {
      lower(sizes_.positions, rows);
    }
  }

  void note_rotary(const std::string& table) {
    lower(sizes_.positions, rows_of(table));
    sizes_.rotary_varies = sizes_.rotary_varies || origin_of(table).kind == Origin::kChosen;
  }

  /// OPT and BART look up each position plus two.
  [[nodiscard]] Origin origin_of_sum(const OnnxNode& node) const {
    for (const size_t side : {0U, 1U}) {
      Origin origin = origin_of(node.input(side));
      const auto added = graph_.constants.find(node.input(1 - side));
      if (origin.is_index() && added != graph_.constants.end() && added->second.size() == 1 &&
          std::in_range<uint16_t>(added->second.front())) {
        origin.offset += added->second.front();
        return origin;
      }
    }
    return {Origin::kComputed};
  }

  [[nodiscard]] Origin origin_of_result(const OnnxNode& node) const {
    const std::string& op = node.op_type;
    Origin origin = origin_of(node.input(0));
    const bool rearranges =
        op == "Reshape" || op == "Unsqueeze" || op == "Squeeze" || op == "Expand" || op == "Tile";
    if (op == "Constant") {
      return {Origin::kWeight, node.output(0)};
    }
    if (op == "Add") {
      return origin_of_sum(node);
    }
    if (op == "Transpose") {
      origin.first_axis ^= node.attribute("perm", 1) == 1 ? 1U : 0U;
      return origin;
    }
    if (op == "Cast" || op == "Identity" || (rearranges && origin.kind != Origin::kWeight) ||
        (op == "DequantizeLinear" && origin.kind == Origin::kWeight)) {
      return origin;
    }
    // Only positions go on from a length. A range from a constant may count anything.
    if (op == "Range" && origin.kind != Origin::kWeight) {
      return {Origin::kCounted};
    }
    return {op == "If" ? Origin::kChosen : Origin::kComputed};
  }

  void visit(const OnnxNode& node) {
    const std::string& op = node.is_standard() ? node.op_type : node.domain;
    if ((op == "Gather" && node.attribute("axis", 0) == 0) ||
        (op == "GatherBlockQuantized" && node.attribute("gather_axis", 0) == 0)) {
      note_lookup(node);
    } else if (op == "GroupQueryAttention") {
      note_rotary(node.input(7));
      sizes_.attention_rotates = sizes_.attention_rotates || node.attribute("do_rotary", 0) != 0;
    } else if (op == "ReduceMax") {
      sizes_.rotary_varies = sizes_.rotary_varies || origin_of(node.input(0)).is_index();
    } else if (op == "RotaryEmbedding") {
      note_rotary(node.input(node.domain == "com.microsoft" ? 2 : 1));
    }
    const Origin origin = node.is_standard() ? origin_of_result(node) : Origin{Origin::kComputed};
    for (const std::string& output : node.outputs) {
      if (!output.empty()) {
        origins_[output] = origin;
      }
    }
  }

  const OnnxGraph& graph_;
  std::unordered_map<std::string, Origin> origins_;
  TableSizes sizes_;
};

}  // namespace

TableSizes find_table_sizes(const OnnxGraph& graph) { return TableFinder(graph).find(); }

}  // namespace ortbind::core
