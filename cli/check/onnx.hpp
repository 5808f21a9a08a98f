// Writes ONNX models, as far as the checks need them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "ortbind/ortbind.hpp"

namespace ortbind::cli::checks {

/// A model's file.
using Model = std::vector<std::byte>;

/// Each dimension's size, or the name of a free one. None at all means that the rank is unknown.
using Dimensions = std::vector<std::variant<std::int64_t, std::string>>;

class ModelWriter {
 public:
  struct Node {
    std::string type;
    std::vector<std::string> inputs;
    std::vector<std::string> outputs;
    std::string domain = {};
    std::map<std::string, std::int64_t> attributes = {};
  };

  void input(const std::string& name, ElementType type, const Dimensions& dimensions);
  void output(const std::string& name, ElementType type, const Dimensions& dimensions);
  void constant(const std::string& name, const Shape& shape, const std::vector<float>& values);
  void node(const Node& node);

  /// A model of opset 17, which may also use ONNX Runtime's own operators.
  [[nodiscard]] Model finish() const;

 private:
  std::string graph_;
};

/// The domain of ONNX Runtime's own operators.
inline constexpr const char* kMicrosoftDomain = "com.microsoft";

}  // namespace ortbind::cli::checks
