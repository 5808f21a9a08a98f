// A protobuf message is its fields, one after another. The numbers are those of onnx.proto.
#include "check/onnx.hpp"

#include <span>
#include <string_view>

namespace ortbind::cli::checks {
namespace {

std::string varint(std::uint64_t number) {
  std::string bytes;
  for (; number >= 0x80; number >>= 7U) {
    bytes += static_cast<char>(number | 0x80U);
  }
  return bytes + static_cast<char>(number);
}

std::string field(unsigned number, std::int64_t value) {
  return varint(number << 3U) + varint(static_cast<std::uint64_t>(value));
}

std::string field(unsigned number, std::string_view bytes) {
  return varint((number << 3U) | 2U) + varint(bytes.size()) + std::string(bytes);
}

std::string value_info(const std::string& name, ElementType type, const Dimensions& dimensions) {
  std::string tensor = field(/*elem_type*/ 1, static_cast<std::int64_t>(type));
  if (!dimensions.empty()) {
    std::string shape;
    for (const auto& dimension : dimensions) {
      const auto* size = std::get_if<std::int64_t>(&dimension);
      shape += field(/*dim*/ 1, size != nullptr
                                    ? field(/*dim_value*/ 1, *size)
                                    : field(/*dim_param*/ 2, std::get<std::string>(dimension)));
    }
    tensor += field(/*shape*/ 2, shape);
  }
  return field(/*name*/ 1, name) + field(/*type*/ 2, field(/*tensor_type*/ 1, tensor));
}

std::string opset_import(std::string_view domain, std::int64_t version) {
  return field(/*opset_import*/ 8, field(/*domain*/ 1, domain) + field(/*version*/ 2, version));
}

}  // namespace

void ModelWriter::input(const std::string& name, ElementType type, const Dimensions& dimensions) {
  graph_ += field(/*input*/ 11, value_info(name, type, dimensions));
}

void ModelWriter::output(const std::string& name, ElementType type, const Dimensions& dimensions) {
  graph_ += field(/*output*/ 12, value_info(name, type, dimensions));
}

void ModelWriter::constant(const std::string& name, const Shape& shape,
                           const std::vector<float>& values) {
  std::string tensor;
  for (const std::int64_t size : shape) {
    tensor += field(/*dims*/ 1, size);
  }
  tensor += field(/*data_type*/ 2, static_cast<std::int64_t>(ElementType::kFloat32));
  tensor += field(/*name*/ 8, name);
  tensor += field(/*raw_data*/ 9, std::string_view(reinterpret_cast<const char*>(values.data()),
                                                   values.size() * sizeof(float)));
  graph_ += field(/*initializer*/ 5, tensor);
}

void ModelWriter::node(const Node& node) {
  constexpr std::int64_t kIntegerAttribute = 2;
  std::string message;
  for (const std::string& name : node.inputs) {
    message += field(/*input*/ 1, name);
  }
  for (const std::string& name : node.outputs) {
    message += field(/*output*/ 2, name);
  }
  message += field(/*op_type*/ 4, node.type);
  for (const auto& [name, value] : node.attributes) {
    message += field(/*attribute*/ 5, field(/*name*/ 1, name) + field(/*i*/ 3, value) +
                                          field(/*type*/ 20, kIntegerAttribute));
  }
  graph_ += field(/*node*/ 1, message + field(/*domain*/ 7, node.domain));
}

Model ModelWriter::finish() const {
  const std::string file = field(/*ir_version*/ 1, 8) +
                           field(/*graph*/ 7, graph_ + field(/*name*/ 2, "ortbind check")) +
                           opset_import("", 17) + opset_import(kMicrosoftDomain, 1);
  const auto bytes = std::as_bytes(std::span(file));
  return {bytes.begin(), bytes.end()};
}

}  // namespace ortbind::cli::checks
