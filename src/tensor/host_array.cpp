#include "tensor/host_array.hpp"

#include <algorithm>
#include <cstring>

#include "device/copy.hpp"
#include "tensor/convert.hpp"
#include "tensor/half.hpp"

namespace ortbind::core {
namespace {

enum class Method : uint8_t { kRaw, kHalves, kValues };

struct Plan {
  Method method = Method::kRaw;
  /// What the array's count and `first` count: elements of this type.
  ElementType unit = ElementType::kUint8;
};

/// Whether host languages keep `type` in arrays of `carrier`, for lack of a better one.
bool carries(ElementType carrier, ElementType type) {
  switch (carrier) {
    case ElementType::kInt8:
    case ElementType::kUint8:
      return bits_of(type) <= 8;
    case ElementType::kInt16:
    case ElementType::kUint16:
      return bits_of(type) == 16;
    case ElementType::kInt32:
      return type == ElementType::kUint32;
    case ElementType::kInt64:
      return type == ElementType::kUint64;
    default:
      return false;
  }
}

Plan plan_for(const HostArray& array, ElementType type, ShapeView shape) {
  if (type != ElementType::kString) {
    if (array.conversion == Conversion::kBytes) {
      return {};
    }
    if (array.type == type) {
      return {bits_of(type) < 8 ? Method::kValues : Method::kRaw, type};
    }
    if (array.type == ElementType::kFloat32 && is_half(type)) {
      return {Method::kHalves, type};
    }
    if (array.conversion == Conversion::kValue && is_real(type) && is_real(array.type)) {
      return {Method::kValues, type};
    }
    if (array.conversion == Conversion::kWidth && carries(array.type, type)) {
      return {Method::kRaw, array.type};
    }
  }
  fail(Code::kTypeMismatch, "the tensor is ", describe(type, shape), ", which does not go with ",
       array.conversion == Conversion::kBytes ? "raw bytes"
                                              : text("an array of ", name_of(array.type)));
}

int64_t unit_count(const Plan& plan, ElementType type, ShapeView shape) {
  const int64_t count = element_count(shape);
  return plan.unit == type ? count : byte_count(type, count) / width_of(plan.unit);
}

const char* unit_name(const HostArray& array, const Plan& plan, ElementType type) {
  const bool bytes = array.conversion == Conversion::kBytes || bits_of(plan.unit) != bits_of(type);
  return bytes ? " bytes" : " elements";
}

Plan plan_whole(const HostArray& array, ElementType type, ShapeView shape) {
  const Plan plan = plan_for(array, type, shape);
  const int64_t units = unit_count(plan, type, shape);
  if (array.count != units) {
    fail(Code::kShapeMismatch, "the tensor ", describe(type, shape), " has ", units,
         unit_name(array, plan, type), ", but the array has ", array.count);
  }
  return plan;
}

/// ORT's operators take a bool to be 0 or 1, and give wrong answers for other bytes.
bool has_wide_bools(const Tensor& tensor, const HostArray& array) {
  const auto* bytes = static_cast<const unsigned char*>(array.data);
  return tensor.type() == ElementType::kBool &&
         std::any_of(bytes, bytes + array.count, [](unsigned char byte) { return byte > 1; });
}

}  // namespace

void check_fills(const HostArray& array, ElementType type, ShapeView shape) {
  checked_bytes(type, shape);
  plan_whole(array, type, shape);
}

void write_array(const Tensor& tensor, const HostArray& array, const CopyContext& context) {
  const ElementType type = tensor.type();
  Plan plan = plan_whole(array, type, tensor.shape());
  if (plan.method == Method::kHalves && array.conversion == Conversion::kValue &&
      would_overflow(type, array.data, array.count)) {
    plan.method = Method::kValues;  // which says where
  }
  if (plan.method == Method::kRaw && !has_wide_bools(tensor, array)) {
    copy_bytes(tensor.address(), host_address(array.data), tensor.bytes(), context);
    return;
  }
  if (plan.method == Method::kHalves && tensor.memory().on_host()) {
    narrow_floats(tensor.address().data, type, array.data, array.count);
    count_copy(tensor.memory(), Memory::host(), tensor.bytes(), context);
    return;
  }
  // On the side, so that a value that does not fit leaves the tensor as it was.
  const Scratch converted(Memory::host(), tensor.bytes());
  if (plan.method == Method::kHalves) {
    narrow_floats(converted.data(), type, array.data, array.count);
  } else if (plan.method == Method::kValues) {
    convert_values(converted.data(), type, array.data, array.type, 0, array.count);
  } else {
    convert_values(converted.data(), type, array.data, ElementType::kBool, 0, array.count);
  }
  copy_bytes(tensor.address(), converted.address(), tensor.bytes(), unqueued(context));
}

void read_array(const Tensor& tensor, int64_t first, const HostArray& array,
                const CopyContext& context) {
  const ElementType type = tensor.type();
  const Plan plan = first == kWhole ? plan_whole(array, type, tensor.shape())
                                    : plan_for(array, type, tensor.shape());
  const int64_t units = unit_count(plan, type, tensor.shape());
  first = first == kWhole ? 0 : first;
  if (first < 0 || first > units || array.count > units - first) {
    fail(Code::kShapeMismatch, "cannot read ", array.count, unit_name(array, plan, type), " from ",
         first, ": the tensor ", tensor.description(), " has ", units);
  }
  if (array.count == 0) {
    return;
  }
  const int64_t offset = first * bits_of(plan.unit) / 8;
  const int64_t bytes = byte_count(plan.unit, first + array.count) - offset;
  if (plan.method == Method::kRaw) {
    read_bytes(array.data, tensor.address(), offset, bytes, unqueued(context));
    return;
  }
  const bool on_host = tensor.memory().on_host();
  const Scratch fetched(Memory::host(), on_host ? 0 : bytes);
  if (on_host) {
    count_copy(Memory::host(), tensor.memory(), bytes, context);
  } else {
    read_bytes(fetched.data(), tensor.address(), offset, bytes, unqueued(context));
  }
  const void* source = on_host ? (tensor.address() + offset).data : fetched.data();
  if (plan.method == Method::kHalves) {
    widen_to_floats(array.data, source, type, array.count);
  } else {
    const int64_t within_byte = first - (offset * 8 / bits_of(type));
    convert_values(array.data, array.type, source, type, within_byte, array.count);
  }
}

}  // namespace ortbind::core
