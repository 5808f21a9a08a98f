#include "session/graph_scan.hpp"

#include <algorithm>
#include <array>
#include <exception>
#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "ortbind/ortbind.h"
#include "runtime/error.hpp"
#include "runtime/platform.hpp"

namespace ortbind::core {
namespace {

/// The field numbers of onnx.proto.
namespace field {
constexpr uint64_t kModelGraph = 7;
constexpr uint64_t kModelFunction = 25;
constexpr uint64_t kFunctionNode = 7;
constexpr uint64_t kGraphNode = 1;
/// From a graph, by way of input, type, tensor_type and shape, to each dim.
constexpr std::array<uint64_t, 5> kToInputDimension = {11, 2, 1, 2, 1};
constexpr uint64_t kDimensionName = 2;
constexpr uint64_t kDimensionDenotation = 3;
constexpr uint64_t kNodeInput = 1;
constexpr uint64_t kNodeOutput = 2;
constexpr uint64_t kNodeOperator = 4;
constexpr uint64_t kNodeAttribute = 5;
constexpr uint64_t kAttributeGraph = 6;
constexpr uint64_t kAttributeGraphs = 11;
}  // namespace field

/// The positions of GroupQueryAttention's operands.
constexpr size_t kPastKey = 3;
constexpr size_t kLastPositions = 5;
constexpr size_t kTotalLength = 6;
constexpr size_t kPresentKey = 1;

constexpr int kDeepestSubgraph = 32;

struct Malformed : std::exception {};

struct Range {
  int64_t begin = 0;
  int64_t end = 0;
};

struct Node {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
};

class Scanner {
 public:
  /// Gives some of the bytes from a position on; none at the end.
  using Read = std::function<std::string_view(int64_t position)>;

  explicit Scanner(Read read) : read_(std::move(read)) {}

  GraphFacts scan(int64_t size) {
    try {
      for_each_field({0, size}, [this](uint64_t number, Range body) {
        if (number == field::kModelGraph) {
          facts_.known = true;
          scan_nodes(body, field::kGraphNode, 0);
          scan_dimensions(body, field::kToInputDimension);
        } else if (number == field::kModelFunction) {
          scan_nodes(body, field::kFunctionNode, 1);
        }
      });
    } catch (const Malformed&) {
      return {};
    }
    for (const Node& node : attention_) {
      note_attention(node);
    }
    return facts_;
  }

 private:
  unsigned char next_byte(Range& range) {
    if (range.begin >= range.end) {
      throw Malformed{};
    }
    if (range.begin < window_start_ || range.begin >= window_start_ + std::ssize(window_)) {
      window_start_ = range.begin;
      window_ = read_(range.begin);
      if (window_.empty()) {
        throw Malformed{};
      }
    }
    return static_cast<unsigned char>(window_[static_cast<size_t>(range.begin++ - window_start_)]);
  }

  uint64_t next_varint(Range& range) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const unsigned char byte = next_byte(range);
      value |= uint64_t{byte & 0x7FU} << shift;
      if ((byte & 0x80U) == 0) {
        return value;
      }
    }
    throw Malformed{};
  }

  static Range take(Range& range, uint64_t bytes) {
    if (bytes > static_cast<uint64_t>(range.end - range.begin)) {
      throw Malformed{};
    }
    const int64_t begin = range.begin;
    range.begin += static_cast<int64_t>(bytes);
    return {begin, range.begin};
  }

  /// Visits the strings and nested messages of a message, and skips its numbers.
  void for_each_field(Range message, const std::function<void(uint64_t, Range)>& visit) {
    enum WireType : uint8_t { kVarint = 0, kFixed64 = 1, kSized = 2, kFixed32 = 5 };
    while (message.begin < message.end) {
      const uint64_t tag = next_varint(message);
      switch (tag & 7U) {
        case kVarint:
          next_varint(message);
          break;
        case kFixed64:
          take(message, 8);
          break;
        case kFixed32:
          take(message, 4);
          break;
        case kSized:
          visit(tag >> 3U, take(message, next_varint(message)));
          break;
        default:
          throw Malformed{};
      }
    }
  }

  std::string read_name(Range range) {
    if (range.end - range.begin > ORTBIND_MAX_NAME_BYTES) {
      throw Malformed{};
    }
    std::string name;
    while (range.begin < range.end) {
      name += static_cast<char>(next_byte(range));
    }
    return name;
  }

  void scan_dimensions(Range message, std::span<const uint64_t> path) {
    for_each_field(message, [&](uint64_t number, Range body) {
      if (!path.empty() && number == path.front()) {
        scan_dimensions(body, path.subspan(1));
      } else if (path.empty() && number == field::kDimensionName) {
        facts_.dimension_names.insert(read_name(body));
      } else if (path.empty() && number == field::kDimensionDenotation) {
        facts_.denotations.insert(lowered(read_name(body)));
      }
    });
  }

  void scan_nodes(Range parent, uint64_t node_field, int depth) {
    if (depth > kDeepestSubgraph) {
      throw Malformed{};
    }
    for_each_field(parent, [&](uint64_t number, Range body) {
      if (number == node_field) {
        scan_node(body, depth);
      }
    });
  }

  void scan_attribute(Range attribute, int depth) {
    for_each_field(attribute, [&](uint64_t number, Range body) {
      if (number == field::kAttributeGraph || number == field::kAttributeGraphs) {
        scan_nodes(body, field::kGraphNode, depth + 1);
      }
    });
  }

  void scan_node(Range message, int depth) {
    Node node;
    bool is_attention = false;
    for_each_field(message, [&](uint64_t number, Range body) {
      if (number == field::kNodeInput) {
        ++readers_[node.inputs.emplace_back(read_name(body))];
      } else if (number == field::kNodeOutput) {
        node.outputs.push_back(read_name(body));
      } else if (number == field::kNodeOperator) {
        is_attention = *facts_.operators.insert(read_name(body)).first == "GroupQueryAttention";
      } else if (number == field::kNodeAttribute) {
        scan_attribute(body, depth);
      }
    });
    facts_.has_grouped_attention = facts_.has_grouped_attention || is_attention;
    if (is_attention && depth == 0) {
      attention_.push_back(std::move(node));
    }
  }

  void note_attention(const Node& node) {
    if (node.inputs.size() <= kTotalLength || node.outputs.size() <= kPresentKey + 1) {
      return;
    }
    facts_.last_positions = node.inputs[kLastPositions];
    facts_.total_length = node.inputs[kTotalLength];
    for (size_t half = 0; half < 2; ++half) {
      const std::string& past = node.inputs[kPastKey + half];
      const std::string& present = node.outputs[kPresentKey + half];
      if (readers_[past] == 1 && readers_[present] == 0) {
        facts_.in_place[past] = present;
      }
    }
  }

  Read read_;
  std::string_view window_;
  int64_t window_start_ = 0;
  GraphFacts facts_;
  std::vector<Node> attention_;
  std::unordered_map<std::string, int> readers_;
};

}  // namespace

GraphFacts scan_model(std::string_view model) {
  const auto read = [model](int64_t position) {
    return model.substr(static_cast<size_t>(position));
  };
  return Scanner(read).scan(std::ssize(model));
}

GraphFacts scan_model(std::FILE* model) {
  std::string window(size_t{16} << 10U, '\0');
  const auto read = [&](int64_t position) {
    const size_t bytes =
        seek_file(model, position) ? std::fread(window.data(), 1, window.size(), model) : 0;
    return std::string_view(window.data(), bytes);
  };
  return Scanner(read).scan(file_size(model));
}

}  // namespace ortbind::core
