#include "session/port.hpp"

#include <algorithm>

#include "tensor/composite.hpp"

namespace ortbind::core {
namespace {

constexpr uint32_t kApiWithHasShape = 24;

void read_tensor_type(const OrtTypeInfo* info, Port& port) {
  const OrtApi& api = ort();
  const auto* tensor = ask<const OrtTensorTypeAndShapeInfo*>(api.CastTypeInfoToTensorInfo, info);
  port.type.element = from_ort(ask<ONNXTensorElementDataType>(api.GetTensorElementType, tensor));
  const auto rank = ask<size_t>(api.GetDimensionsCount, tensor);
  // Older versions do not tell a scalar from an unknown rank.
  const bool known = rank > 0 || (Runtime::get().library().api_version >= kApiWithHasShape &&
                                  api.TensorTypeAndShape_HasShape(tensor));
  if (!known || rank > ORTBIND_MAX_RANK || port.type.key != ElementType::kUndefined) {
    return;
  }
  Shape shape(rank);
  std::vector<const char*> names(rank);
  check(api.GetDimensions(tensor, shape.data(), rank));
  check(api.GetSymbolicDimensions(tensor, names.data(), rank));
  for (size_t axis = 0; axis < rank; ++axis) {
    shape[axis] = std::max(shape[axis], kFreeDimension);
    port.dimension_names.emplace_back(names[axis] != nullptr ? names[axis] : "");
  }
  port.shape = std::move(shape);
}

/// Goes inward in the one order that ValueType can hold, and leaves anything else unsupported.
void read_type(Owned<OrtTypeInfo> info, Port& port) {
  const OrtApi& api = ort();
  const auto is = [&](ONNXType kind) {
    return ask<ONNXType>(api.GetOnnxTypeFromTypeInfo, info.get()) == kind;
  };
  if (is(ONNX_TYPE_OPTIONAL)) {
    const auto* outer =
        ask<const OrtOptionalTypeInfo*>(api.CastTypeInfoToOptionalTypeInfo, info.get());
    info = create<OrtTypeInfo>(api.GetOptionalContainedTypeInfo, outer);
    port.type.optional = true;
  }
  if (is(ONNX_TYPE_SEQUENCE)) {
    const auto* outer =
        ask<const OrtSequenceTypeInfo*>(api.CastTypeInfoToSequenceTypeInfo, info.get());
    info = create<OrtTypeInfo>(api.GetSequenceElementType, outer);
    port.type.sequence = true;
  }
  if (is(ONNX_TYPE_MAP)) {
    const auto* outer = ask<const OrtMapTypeInfo*>(api.CastTypeInfoToMapTypeInfo, info.get());
    port.type.key = from_ort(ask<ONNXTensorElementDataType>(api.GetMapKeyType, outer));
    info = create<OrtTypeInfo>(api.GetMapValueType, outer);
  }
  if (is(ONNX_TYPE_TENSOR)) {
    read_tensor_type(info.get(), port);
  }
  if (port.type.element == ElementType::kUndefined) {
    port.type = {};
  }
}

struct Queries {
  decltype(OrtApi::SessionGetInputCount) count;
  decltype(OrtApi::SessionGetInputName) name;
  decltype(OrtApi::SessionGetInputTypeInfo) type;
};

Queries queries_for(Role role) {
  const OrtApi& api = ort();
  switch (role) {
    case Role::kInput:
      return {api.SessionGetInputCount, api.SessionGetInputName, api.SessionGetInputTypeInfo};
    case Role::kOutput:
      return {api.SessionGetOutputCount, api.SessionGetOutputName, api.SessionGetOutputTypeInfo};
    default:
      return {api.SessionGetOverridableInitializerCount, api.SessionGetOverridableInitializerName,
              api.SessionGetOverridableInitializerTypeInfo};
  }
}

}  // namespace

std::string Port::title() const {
  return text(role == Role::kOutput ? "output '" : "input '", name, "'");
}

std::string Port::description() const {
  if (!shape) {
    return type.describe();
  }
  std::vector<std::string> extents;
  for (size_t axis = 0; axis < shape->size(); ++axis) {
    const std::string& label = dimension_names[axis];
    const std::string free = label.empty() ? "?" : label;
    extents.push_back((*shape)[axis] == kFreeDimension ? free : text((*shape)[axis]));
  }
  const std::string dense = type.describe(text("[", join(extents), "]"));
  return sparse ? text("sparse<", dense, ">") : dense;
}

bool Port::admits(ShapeView extents) const {
  return !shape || std::ranges::equal(*shape, extents, [](int64_t declared, int64_t given) {
    return declared == kFreeDimension || declared == given;
  });
}

void Port::check_tensor(ElementType element, ShapeView extents) const {
  const bool same_type = type.content() == ValueType{.element = element};
  if (!same_type || !admits(extents)) {
    fail(same_type ? Code::kShapeMismatch : Code::kTypeMismatch, title(), " expects ",
         description(), ", got ", describe(element, extents));
  }
}

void Port::check_value(Value& value) const {
  if (type.kind() == ValueKind::kUnsupported) {
    fail(Code::kUnsupported, title(), " has a sparse, opaque or nested type, which ortbind lacks");
  }
  const Value* content = content_of(value);
  const bool allowed = type.optional || value.kind() != ValueKind::kOptional;
  if (allowed && content != nullptr && content->kind() == ValueKind::kTensor) {
    const auto& tensor = static_cast<const Tensor&>(*content);
    check_tensor(tensor.type(), tensor.shape());
  } else if (!allowed || (content != nullptr && content->value_type() != type.content())) {
    fail(Code::kTypeMismatch, title(), " expects ", description(), ", got ", value.description());
  }
}

std::vector<Port> read_ports(const OrtSession& session, Role role, size_t first_index) {
  const Queries queries = queries_for(role);
  std::vector<Port> ports(ask<size_t>(queries.count, &session));
  for (size_t i = 0; i < ports.size(); ++i) {
    Port& port = ports[i];
    port.name = take_string(ask<char*>(queries.name, &session, i, Runtime::get().allocator()));
    port.role = role;
    port.index = first_index + i;
    OrtTypeInfo* info = nullptr;
    if (succeeded(queries.type(&session, i, &info))) {
      read_type(Owned<OrtTypeInfo>(info), port);
    }
  }
  return ports;
}

}  // namespace ortbind::core
