#include "runtime/element_type.hpp"

#include <algorithm>
#include <array>

#include "runtime/error.hpp"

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
  return static_cast<ONNXTensorElementDataType>(row_of(type).ort_number);
}

ElementType from_ort(ONNXTensorElementDataType type) {
  const auto found = std::ranges::find(kTypes, static_cast<int>(type), &Row::ort_number);
  return found == kTypes.end() ? ElementType::kUndefined
                               : static_cast<ElementType>(found - kTypes.begin());
}

}  // namespace ortbind::core
