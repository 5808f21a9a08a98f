#include "runtime/builtin_graph.hpp"

#include <array>
#include <initializer_list>
#include <string_view>

#include "runtime/exit_guard.hpp"

namespace ortbind::core {
namespace {

constexpr std::array kInputNames = {"a", "b", "c", "d", "e", "f", "g", "h", "i"};
constexpr const char* kOutputName = "out";
constexpr uint64_t kIrVersion = 8;
constexpr uint64_t kOpset = 17;

// The protobuf wire format. The field numbers below are those of onnx.proto.

std::string varint(uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7U) {
    bytes += static_cast<char>(value | 0x80U);
  }
  return bytes + static_cast<char>(value);
}

std::string number(uint64_t field, uint64_t value) { return varint(field << 3U) + varint(value); }

std::string nested(uint64_t field, std::string_view body) {
  return text(varint((field << 3U) | 2U), varint(body.size()), body);
}

/// GraphProto.input: a tensor whose dimensions are all free.
std::string input(const char* name, ElementType type, int rank) {
  std::string dimensions;
  for (int axis = 0; axis < rank; ++axis) {
    dimensions += nested(1, "");
  }
  const std::string tensor = number(1, static_cast<uint64_t>(type)) + nested(2, dimensions);
  return nested(11, nested(1, name) + nested(2, nested(1, tensor)));
}

/// GraphProto.initializer: one small integer, of shape [1].
std::string constant(const char* name, ElementType type, signed char value) {
  std::string little_endian(static_cast<size_t>(width_of(type)), value < 0 ? '\xFF' : '\0');
  little_endian[0] = static_cast<char>(value);
  return nested(5, number(1, 1) + number(2, static_cast<uint64_t>(type)) + nested(8, name) +
                       nested(9, little_endian));
}

/// NodeProto.attribute of type INT.
std::string attribute(const char* name, uint64_t value) {
  return nested(5, nested(1, name) + number(3, value) + number(20, 2));
}

/// NodeProto.attribute of type INTS, with one entry.
std::string list_attribute(const char* name, uint64_t value) {
  return nested(5, nested(1, name) + number(8, value) + number(20, 7));
}

/// GraphProto.node. `attributes` may be any further fields.
std::string node(const char* operation, std::initializer_list<const char*> operands,
                 const char* result, const std::string& attributes = "") {
  std::string body;
  for (const char* operand : operands) {
    body += nested(1, operand);
  }
  return nested(1, body + nested(2, result) + nested(4, operation) + attributes);
}

/// A ModelProto that ends with this node. ORT infers the output's type.
std::string model(const char* operation, std::initializer_list<const char*> operands,
                  const std::string& earlier, const std::string& attributes = "") {
  const std::string graph = earlier + node(operation, operands, kOutputName, attributes) +
                            nested(2, "ortbind") + nested(12, nested(1, kOutputName));
  return number(1, kIrVersion) + nested(7, graph) + nested(8, number(2, kOpset));
}

/// The first `count` inputs of a graph over blocks, and what its nodes share.
std::string block_inputs(size_t count) {
  std::string graph;
  for (size_t i = 0; i < count; ++i) {
    graph += input(kInputNames.at(i), ElementType::kInt32, 1);
  }
  return graph + constant("zero", ElementType::kInt32, 0) +
         constant("one", ElementType::kInt32, 1) + constant("last", ElementType::kInt64, -1) +
         node("Range", {"zero", "b", "one"}, "columns");
}

/// The nodes that give `result`, the index of each word of a block. `rows` are Range's operands.
std::string block_indices(std::initializer_list<const char*> rows, const char* result) {
  const std::string starts = text(result, ".starts");
  const std::string column = text(result, ".column");
  const std::string grid = text(result, ".grid");
  return node("Range", rows, starts.c_str()) +
         node("Unsqueeze", {starts.c_str(), "last"}, column.c_str()) +
         node("Add", {column.c_str(), "columns"}, grid.c_str()) +
         node("Reshape", {grid.c_str(), "last"}, result);
}

}  // namespace

// The graphs move int32, which no device rounds or canonicalises on the way.
namespace graphs {

std::string identity(ElementType type) { return model("Identity", {"a"}, input("a", type, 1)); }

std::string zeros() {
  return model("Expand", {"zero", "a"},
               input("a", ElementType::kInt64, 1) + constant("zero", ElementType::kInt32, 0));
}

// Not Slice, which WebGPU has for floats alone.
std::string slice() {
  return model("Gather", {"a", "range"},
               input("a", ElementType::kInt32, 3) + input("b", ElementType::kInt32, 1) +
                   input("c", ElementType::kInt32, 1) + constant("one", ElementType::kInt32, 1) +
                   node("Range", {"b", "c", "one"}, "range"),
               attribute("axis", 1));
}

std::string gather() {
  return model("Gather", {"a", "b"},
               input("a", ElementType::kInt32, 3) + input("b", ElementType::kInt32, 1),
               attribute("axis", 1));
}

std::string zero_block() {
  return model(
      "ScatterElements", {"a", "to", "zeros"},
      block_inputs(5) + block_indices({"c", "d", "e"}, "to") + node("Sub", {"to", "to"}, "zeros"));
}

std::string copy_block() {
  return model("ScatterElements", {"a", "to", "words"},
               block_inputs(9) + block_indices({"c", "d", "e"}, "to") +
                   block_indices({"f", "g", "h"}, "from") + node("Gather", {"i", "from"}, "words"));
}

std::string empty_sequence(ElementType type) {
  return model("SequenceEmpty", {}, "", attribute("dtype", static_cast<uint64_t>(type)));
}

std::string top_tokens(ElementType type, bool only_best) {
  const std::string to_float = attribute("to", static_cast<uint64_t>(ElementType::kFloat32));
  const std::string across = attribute("axis", 2);
  const std::string best =
      only_best ? node("ReduceMax", {"row"}, "values", list_attribute("axes", 2)) +
                      node("ArgMax", {"row"}, "indices", across)
                : input("b", ElementType::kInt64, 1) +
                      node("TopK", {"row", "b"}, "values", nested(2, "indices") + across);
  return model("Concat", {"values", "ids", "sum"},
               input("a", type, 3) + constant("last", ElementType::kInt64, -1) +
                   node("Gather", {"a", "last"}, "token", attribute("axis", 1)) +
                   node("Cast", {"token"}, "row", to_float) + best +
                   node("Cast", {"indices"}, "ids", to_float) +
                   node("ReduceSum", {"row", "last"}, "sum"),
               across);
}

}  // namespace graphs

Owned<OrtSessionOptions> builtin_session_options() {
  auto options = create<OrtSessionOptions>(ort().CreateSessionOptions);
  check(ort().SetIntraOpNumThreads(options.get(), 1));
  check(ort().SetSessionGraphOptimizationLevel(options.get(), ORT_DISABLE_ALL));
  check(ort().SetSessionLogSeverityLevel(options.get(), ORT_LOGGING_LEVEL_FATAL));
  check(ort().DisableCpuMemArena(options.get()));
  check(ort().DisableMemPattern(options.get()));
  return options;
}

BuiltinSession::BuiltinSession(const std::string& model, const OrtSessionOptions& options)
    : session_(create<OrtSession>(ort().CreateSessionFromArray, Runtime::get().env(), model.data(),
                                  model.size(), &options)) {
  ExitGuard::arm();
}

const OrtMemoryInfo* BuiltinSession::output_memory() const {
  const OrtMemoryInfo* memory = nullptr;
  check(ort().SessionGetMemoryInfoForOutputs(native(), &memory, 1));
  return memory;
}

Owned<OrtValue> BuiltinSession::run(std::span<const OrtValue* const> inputs, OrtValue* output,
                                    const OrtRunOptions* options) const {
  OrtValue* result = output;
  check(ort().Run(native(), options, kInputNames.data(), inputs.data(), inputs.size(), &kOutputName,
                  1, &result));
  return Owned<OrtValue>(output == nullptr ? result : nullptr);
}

Owned<OrtValue> view_value(const OrtMemoryInfo* memory, const void* data, int64_t bytes,
                           ElementType type, std::span<const int64_t> shape) {
  // ORT has no read-only tensors; the callers keep read-only memory from being an output.
  return create<OrtValue>(ort().CreateTensorWithDataAsOrtValue, memory, const_cast<void*>(data),
                          static_cast<size_t>(bytes), shape.data(), shape.size(), to_ort(type));
}

}  // namespace ortbind::core
