#include "session/onnx_reader.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "ortbind/ortbind.h"
#include "runtime/error.hpp"
#include "runtime/platform.hpp"
#include "session/protobuf_reader.hpp"

namespace ortbind::core {
namespace {

/// The field numbers of onnx.proto.
namespace field {
constexpr uint64_t kModelGraph = 7;
constexpr uint64_t kModelFunction = 25;
constexpr uint64_t kFunctionNode = 7;
constexpr uint64_t kGraphNode = 1;
constexpr uint64_t kGraphInitializer = 5;
constexpr uint64_t kGraphInput = 11;
constexpr uint64_t kGraphOutput = 12;
constexpr uint64_t kGraphValue = 13;
constexpr uint64_t kGraphSparseInitializer = 15;
constexpr uint64_t kSparseValues = 1;
constexpr uint64_t kValueName = 1;
/// From a value, by way of type and tensor_type, to its shape.
constexpr std::array<uint64_t, 3> kToShape = {2, 1, 2};
constexpr uint64_t kShapeDimension = 1;
constexpr uint64_t kDimensionSize = 1;
constexpr uint64_t kDimensionName = 2;
constexpr uint64_t kDimensionDenotation = 3;
constexpr uint64_t kTensorDimensions = 1;
constexpr uint64_t kTensorType = 2;
constexpr uint64_t kTensorIntegers = 7;
constexpr uint64_t kTensorName = 8;
constexpr uint64_t kTensorBytes = 9;
constexpr uint64_t kNodeInput = 1;
constexpr uint64_t kNodeOutput = 2;
constexpr uint64_t kNodeOperator = 4;
constexpr uint64_t kNodeAttribute = 5;
constexpr uint64_t kNodeDomain = 7;
constexpr uint64_t kAttributeName = 1;
constexpr uint64_t kAttributeInteger = 3;
constexpr uint64_t kAttributeTensor = 5;
constexpr uint64_t kAttributeGraph = 6;
constexpr uint64_t kAttributeIntegers = 8;
constexpr uint64_t kAttributeGraphs = 11;
constexpr uint64_t kAttributeSparseTensor = 22;
}  // namespace field

constexpr int64_t kOnnxInt64 = 7;
constexpr int kDeepestSubgraph = 32;
/// A longer list of integers is data.
constexpr size_t kLongestList = ORTBIND_MAX_RANK;

struct OnnxTensor {
  std::string name;
  std::vector<OnnxAxis> shape;
  std::optional<std::vector<int64_t>> integers;
  bool sparse = false;
};

class OnnxReader : ProtobufReader {
 public:
  explicit OnnxReader(Read read) : ProtobufReader(std::move(read)) {}

  std::optional<OnnxGraph> read_model(int64_t size) {
    bool has_graph = false;
    try {
      for_each_part({0, size}, [&](uint64_t number, ByteRange body) {
        if (number == field::kModelGraph) {
          has_graph = true;
          read_graph(body);
        } else if (number == field::kModelFunction) {
          read_inner_nodes(body, field::kFunctionNode, 1);
        }
      });
    } catch (const Malformed&) {
      return std::nullopt;
    }
    return has_graph ? std::optional(std::move(graph_)) : std::nullopt;
  }

 private:
  std::string read_name(ByteRange range) {
    if (range.size() > ORTBIND_MAX_NAME_BYTES) {
      throw Malformed{};
    }
    std::string name;
    while (range.begin < range.end) {
      name += static_cast<char>(next_byte(range));
    }
    return name;
  }

  /// Stops once the list is too long to be kept.
  void add_integers(ByteRange range, std::vector<int64_t>& list) {
    while (range.begin < range.end && list.size() <= kLongestList) {
      list.push_back(static_cast<int64_t>(next_varint(range)));
    }
  }

  OnnxTensor read_tensor(ByteRange message) {
    OnnxTensor tensor;
    std::vector<int64_t> sizes;
    std::vector<int64_t> type;
    std::vector<int64_t> values;
    ByteRange raw;
    for_each_field(message, [&](const Field& part) {
      if (part.number == field::kTensorDimensions) {
        add_integers(part.body, sizes);
      } else if (part.number == field::kTensorType) {
        add_integers(part.body, type);
      } else if (part.number == field::kTensorIntegers) {
        add_integers(part.body, values);
      } else if (part.number == field::kTensorName) {
        tensor.name = read_name(part.body);
      } else if (part.number == field::kTensorBytes) {
        raw = part.body;
      }
    });
    for (const int64_t size : sizes) {
      tensor.shape.push_back({std::max<int64_t>(size, -1), {}});
    }
    if (type == std::vector{kOnnxInt64} && sizes.size() <= 1) {
      while (raw.size() >= 8 && values.size() <= kLongestList) {
        values.push_back(next_fixed64(raw));
      }
      // The count is off for a list that was too long, or whose data is in another file.
      if (std::ssize(values) == (sizes.empty() ? 1 : sizes.front())) {
        tensor.integers = std::move(values);
      }
    }
    return tensor;
  }

  void keep_tensor(const std::string& name, OnnxTensor tensor) {
    if (tensor.sparse) {
      graph_.sparse_values.insert(name);
      return;
    }
    // An initializer that is also an input has the input's shape.
    graph_.shapes.try_emplace(name, std::move(tensor.shape));
    if (tensor.integers) {
      graph_.constants[name] = std::move(*tensor.integers);
    }
  }

  OnnxAxis read_axis(ByteRange message, uint64_t list) {
    OnnxAxis axis;
    for_each_field(message, [&](const Field& part) {
      ByteRange body = part.body;
      if (part.number == field::kDimensionSize && part.is_integer) {
        axis.size = std::max<int64_t>(static_cast<int64_t>(next_varint(body)), -1);
      } else if (part.number == field::kDimensionName && list != field::kGraphValue &&
                 body.size() <= ORTBIND_MAX_NAME_BYTES) {
        axis.name = read_name(body);
      } else if (part.number == field::kDimensionDenotation && list == field::kGraphInput) {
        graph_.denotations.insert(lowered(read_name(body)));
      }
    });
    return axis;
  }

  void find_shape(ByteRange message, std::span<const uint64_t> path, uint64_t list,
                  std::optional<std::vector<OnnxAxis>>& shape) {
    if (path.empty()) {
      shape.emplace();
    }
    for_each_part(message, [&](uint64_t number, ByteRange body) {
      if (!path.empty() && number == path.front()) {
        find_shape(body, path.subspan(1), list, shape);
      } else if (path.empty() && number == field::kShapeDimension) {
        shape->push_back(read_axis(body, list));
      }
    });
  }

  /// An entry of the graph's inputs, outputs or inner values.
  void read_value(ByteRange message, uint64_t list) {
    std::string name;
    for_each_part(message, [&](uint64_t number, ByteRange body) {
      if (number == field::kValueName) {
        name = read_name(body);
      }
    });
    std::optional<std::vector<OnnxAxis>> shape;
    find_shape(message, field::kToShape, list, shape);
    if (shape && (list == field::kGraphInput || !graph_.shapes.contains(name))) {
      graph_.shapes[name] = std::move(*shape);
    }
    if (list != field::kGraphValue) {
      (list == field::kGraphInput ? graph_.inputs : graph_.outputs).push_back(std::move(name));
    }
  }

  void read_graph(ByteRange message) {
    for_each_part(message, [this](uint64_t number, ByteRange body) {
      if (number == field::kGraphNode) {
        graph_.nodes.push_back(read_node(body, 0));
      } else if (number == field::kGraphInitializer) {
        OnnxTensor tensor = read_tensor(body);
        const std::string name = std::move(tensor.name);
        keep_tensor(name, std::move(tensor));
      } else if (number == field::kGraphSparseInitializer) {
        for_each_part(body, [this](uint64_t part, ByteRange values) {
          if (part == field::kSparseValues) {
            graph_.sparse_values.insert(read_tensor(values).name);
          }
        });
      } else if (number == field::kGraphInput || number == field::kGraphOutput ||
                 number == field::kGraphValue) {
        read_value(body, number);
      }
    });
  }

  void read_inner_nodes(ByteRange parent, uint64_t node_field, int depth) {
    if (depth > kDeepestSubgraph) {
      throw Malformed{};
    }
    for_each_part(parent, [&](uint64_t number, ByteRange body) {
      const bool in_graph = node_field == field::kGraphNode;
      if (number == node_field) {
        OnnxNode node = read_node(body, depth);
        // A function's names are its own.
        if (in_graph) {
          graph_.inner_nodes.push_back(std::move(node));
        }
      } else if (in_graph && number == field::kGraphInitializer) {
        OnnxTensor tensor = read_tensor(body);
        graph_.inner_shapes[tensor.name] = std::move(tensor.shape);
      }
    });
  }

  void read_attribute(ByteRange message, int depth, OnnxNode& node,
                      std::optional<OnnxTensor>& tensor) {
    std::string name;
    std::vector<int64_t> integers;
    for_each_field(message, [&](const Field& part) {
      const uint64_t number = part.number;
      if (number == field::kAttributeInteger || number == field::kAttributeIntegers) {
        add_integers(part.body, integers);
      } else if (part.is_integer) {
        return;
      } else if (number == field::kAttributeName) {
        name = read_name(part.body);
      } else if (number == field::kAttributeTensor && depth == 0) {
        tensor = read_tensor(part.body);
      } else if (number == field::kAttributeSparseTensor && depth == 0) {
        tensor = OnnxTensor{.sparse = true};
      } else if (number == field::kAttributeGraph || number == field::kAttributeGraphs) {
        read_inner_nodes(part.body, field::kGraphNode, depth + 1);
      }
    });
    if (!integers.empty() && integers.size() <= kLongestList) {
      node.attributes[name] = std::move(integers);
    }
  }

  OnnxNode read_node(ByteRange message, int depth) {
    OnnxNode node;
    std::optional<OnnxTensor> tensor;
    for_each_part(message, [&](uint64_t number, ByteRange body) {
      if (number == field::kNodeInput) {
        ++graph_.readers[node.inputs.emplace_back(read_name(body))];
      } else if (number == field::kNodeOutput) {
        node.outputs.push_back(read_name(body));
      } else if (number == field::kNodeOperator) {
        node.op_type = *graph_.operators.insert(read_name(body)).first;
      } else if (number == field::kNodeDomain) {
        node.domain = read_name(body);
      } else if (number == field::kNodeAttribute) {
        read_attribute(body, depth, node, tensor);
      }
    });
    if (tensor && node.op_type == "Constant") {
      keep_tensor(node.output(0), std::move(*tensor));
    }
    return node;
  }

  OnnxGraph graph_;
};

const std::string& name_at(const std::vector<std::string>& names, size_t index) {
  static const auto* const none = new std::string;
  return index < names.size() ? names[index] : *none;
}

}  // namespace

const std::string& OnnxNode::input(size_t index) const { return name_at(inputs, index); }

const std::string& OnnxNode::output(size_t index) const { return name_at(outputs, index); }

int64_t OnnxNode::attribute(std::string_view name, int64_t otherwise) const {
  const auto found = attributes.find(name);
  return found != attributes.end() ? found->second.front() : otherwise;
}

bool OnnxNode::is_standard() const {
  return domain.empty() || domain == "ai.onnx" || domain == "com.microsoft";
}

std::optional<OnnxGraph> read_onnx(std::string_view model) {
  const auto read = [model](int64_t position) {
    return model.substr(static_cast<size_t>(position));
  };
  return OnnxReader(read).read_model(std::ssize(model));
}

std::optional<OnnxGraph> read_onnx(std::FILE* model) {
  std::string window(size_t{16} << 10U, '\0');
  const auto read = [&](int64_t position) {
    const size_t bytes =
        seek_file(model, position) ? std::fread(window.data(), 1, window.size(), model) : 0;
    return std::string_view(window.data(), bytes);
  };
  return OnnxReader(read).read_model(file_size(model));
}

}  // namespace ortbind::core
