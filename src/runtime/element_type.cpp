#include "runtime/element_type.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include "runtime/error.hpp"
#include "runtime/owned.hpp"

namespace ortbind::core {
namespace {

struct Row {
  const char* name;
  int bits;
  int ort_number;
};

/// In the order of ONNX's numbers.
constexpr std::array<Row, ORTBIND_TYPE_INT2 + 1> kTypes = {{
    {"undefined", 0, 0},       {"float32", 32, 1},
    {"uint8", 8, 2},           {"int8", 8, 3},
    {"uint16", 16, 4},         {"int16", 16, 5},
    {"int32", 32, 6},          {"int64", 64, 7},
    {"string", 0, 8},          {"bool", 8, 9},
    {"float16", 16, 10},       {"float64", 64, 11},
    {"uint32", 32, 12},        {"uint64", 64, 13},
    {"complex64", 64, 14},     {"complex128", 128, 15},
    {"bfloat16", 16, 16},      {"float8e4m3fn", 8, 17},
    {"float8e4m3fnuz", 8, 18}, {"float8e5m2", 8, 19},
    {"float8e5m2fnuz", 8, 20}, {"uint4", 4, 21},
    {"int4", 4, 22},           {"float4e2m1", 4, 23},
    {"float8e8m0", 8, 26},     {"uint2", 2, 24},
    {"int2", 2, 25},
}};

const Row& row_of(ElementType type) { return kTypes[static_cast<size_t>(type)]; }

bool makes(int number, ElementType type) {
  const int64_t empty = 0;
  OrtValue* made = nullptr;
  if (!succeeded(ort().CreateTensorAsOrtValue(Runtime::get().allocator(), &empty, 1,
                                              static_cast<ONNXTensorElementDataType>(number),
                                              &made))) {
    return false;
  }
  const Owned<OrtValue> tensor(made);
  const auto info = create<OrtTensorTypeAndShapeInfo>(ort().GetTensorTypeAndShape, made);
  return from_ort(ask<ONNXTensorElementDataType>(ort().GetTensorElementType, info.get())) == type;
}

/// ORT answers with its own numbers, but some versions read ONNX's when they make a tensor, so
/// that asking for int2 gives uint2.
int number_that_makes(ElementType type) {
  for (const int number : {row_of(type).ort_number, static_cast<int>(type)}) {
    if (makes(number, type)) {
      return number;
    }
  }
  fail(Code::kUnsupported, "ONNX Runtime ", Runtime::get().library().version,
       " has no tensors of type ", name_of(type));
}

}  // namespace

bool is_element_type(int32_t number) {
  return number > ORTBIND_TYPE_UNDEFINED && static_cast<size_t>(number) < kTypes.size();
}

ElementType element_type(int32_t number) {
  if (!is_element_type(number)) {
    fail(Code::kInvalidArgument, number, " is not an element type");
  }
  return static_cast<ElementType>(number);
}

const char* name_of(ElementType type) { return row_of(type).name; }

int bits_of(ElementType type) { return row_of(type).bits; }

int64_t width_of(ElementType type) { return std::max(bits_of(type) / 8, 1); }

ONNXTensorElementDataType to_ort(ElementType type) {
  const bool complex = type == ElementType::kComplex64 || type == ElementType::kComplex128;
  if (!complex && static_cast<int>(type) <= ORTBIND_TYPE_INT4) [[likely]] {
    return static_cast<ONNXTensorElementDataType>(type);
  }
  static std::array<std::atomic<int>, kTypes.size()> found;
  std::atomic<int>& number = found[static_cast<size_t>(type)];
  if (number == 0) {
    number = number_that_makes(type);
  }
  return static_cast<ONNXTensorElementDataType>(number.load());
}

ElementType from_ort(ONNXTensorElementDataType type) {
  const auto found = std::ranges::find(kTypes, static_cast<int>(type), &Row::ort_number);
  return found == kTypes.end() ? ElementType::kUndefined
                               : static_cast<ElementType>(found - kTypes.begin());
}

}  // namespace ortbind::core
