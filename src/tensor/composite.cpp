#include "tensor/composite.hpp"

#include <algorithm>
#include <array>

#include "device/copy.hpp"
#include "runtime/builtin_graph.hpp"
#include "tensor/access.hpp"
#include "tensor/copying.hpp"

namespace ortbind::core {
namespace {

/// A sequence or a map.
class Collection final : public Value {
 public:
  Collection(Owned<OrtValue> value, ValueType type)
      : Value(type.kind()), value_(std::move(value)), type_(type) {}

  [[nodiscard]] ValueType value_type() const override { return type_; }
  [[nodiscard]] OrtValue* native() const override { return value_.get(); }

 private:
  Owned<OrtValue> value_;
  ValueType type_;
};

class Optional final : public Value {
 public:
  explicit Optional(ValuePtr content) : Value(ValueKind::kOptional), content_(std::move(content)) {}

  [[nodiscard]] const ValuePtr& content() const { return content_; }

  [[nodiscard]] ValueType value_type() const override {
    ValueType type = content_ ? content_->value_type() : ValueType{};
    type.optional = true;
    return type;
  }
  [[nodiscard]] OrtValue* native() const override {
    return content_ ? content_->native() : nullptr;
  }
  [[nodiscard]] std::string description() const override {
    return content_ ? text("optional<", content_->description(), ">") : Value::description();
  }

 private:
  ValuePtr content_;
};

/// A host copy whose memory ORT owns, since a sequence shares its items instead of copying them.
TensorPtr snapshot(const Tensor& tensor) {
  const Shape& shape = tensor.shape();
  TensorPtr copy = Tensor::adopt(
      Memory::host(), {create<OrtValue>(ort().CreateTensorAsOrtValue, Runtime::get().allocator(),
                                        shape.data(), shape.size(), to_ort(tensor.type()))});
  const Access access(&tensor, nullptr);
  copy_tensor(tensor, *copy);
  return copy;
}

ValuePtr frozen(const ValuePtr& value) {
  return value->kind() == ValueKind::kTensor ? snapshot(*as_tensor(value)) : value;
}

ValuePtr collect(std::span<const ValuePtr> parts, ValueType type) {
  std::vector<const OrtValue*> natives;
  for (const ValuePtr& part : parts) {
    natives.push_back(part->native());
  }
  OrtValue* value = nullptr;
  check(ort().CreateValue(natives.data(), natives.size(),
                          type.sequence ? ONNX_TYPE_SEQUENCE : ONNX_TYPE_MAP, &value),
        Code::kUnsupported, text("ONNX Runtime cannot make a ", type.describe()));
  return adopt_composite(Owned<OrtValue>(value), type);
}

bool is_one_of(ElementType type, std::initializer_list<ElementType> types) {
  return std::ranges::find(types, type) != types.end();
}

}  // namespace

ValuePtr adopt_composite(Owned<OrtValue> value, ValueType type) {
  return std::make_shared<Collection>(std::move(value), type);
}

ValuePtr make_sequence(std::span<const ValuePtr> items, int32_t type) {
  if (items.empty()) {
    // ORT has no call that makes one.
    const ElementType element = element_type(type);
    const BuiltinSession maker(graphs::empty_sequence(element), *builtin_session_options());
    return adopt_composite(maker.run({}, nullptr), {.element = element, .sequence = true});
  }
  ValueType sequence = items.front()->value_type();
  if (sequence.sequence || sequence.optional) {
    fail(Code::kTypeMismatch, "a sequence holds tensors or maps, not ",
         items.front()->description());
  }
  std::vector<ValuePtr> parts;
  for (const ValuePtr& item : items) {
    if (item->value_type() != sequence) {
      fail(Code::kTypeMismatch, "the items of a sequence have one type, but item 0 is ",
           items.front()->description(), " and item ", parts.size(), " is ", item->description());
    }
    parts.push_back(frozen(item));
  }
  sequence.sequence = true;
  return collect(parts, sequence);
}

ValuePtr make_map(const Tensor& keys, const Tensor& values) {
  using enum ElementType;
  if (!is_one_of(keys.type(), {kInt64, kString}) ||
      !is_one_of(values.type(), {kInt64, kFloat32, kFloat64, kString})) {
    fail(Code::kTypeMismatch, "a map has int64 or string keys and int64, float32, float64 or ",
         "string values, got ", keys.description(), " and ", values.description());
  }
  if (keys.shape().size() != 1 || keys.shape() != values.shape()) {
    fail(Code::kShapeMismatch,
         "a map's keys and values are one-dimensional and of one length, got ", keys.description(),
         " and ", values.description());
  }
  ValuePtr map = collect(std::array<ValuePtr, 2>{snapshot(keys), snapshot(values)},
                         {.element = values.type(), .key = keys.type()});
  // ORT drops all but the first of equal keys.
  if (const int64_t kept = as_tensor(part_of(*map, 0))->count(); kept != keys.count()) {
    fail(Code::kInvalidArgument, "a key is repeated: only ", kept, " of the map's ", keys.count(),
         " keys differ");
  }
  return map;
}

ValuePtr make_optional_value(const ValuePtr& content) {
  if (content && content->kind() == ValueKind::kOptional) {
    fail(Code::kTypeMismatch, "an optional cannot hold another optional");
  }
  return wrap_optional(content ? frozen(content) : nullptr);
}

ValuePtr wrap_optional(ValuePtr content) { return std::make_shared<Optional>(std::move(content)); }

Value* content_of(Value& value) {
  return value.kind() == ValueKind::kOptional ? static_cast<Optional&>(value).content().get()
                                              : &value;
}

int64_t part_count(const Value& value) {
  if (value.kind() == ValueKind::kTensor) {
    fail(Code::kTypeMismatch, "only sequences, maps and optionals have parts, not the tensor ",
         value.description());
  }
  if (value.kind() == ValueKind::kOptional) {
    return value.native() != nullptr ? 1 : 0;
  }
  return static_cast<int64_t>(ask<size_t>(ort().GetValueCount, value.native()));
}

ValuePtr part_of(const Value& value, int64_t index) {
  const int64_t count = part_count(value);
  if (index < 0 || index >= count) {
    fail(Code::kInvalidArgument, "there is no part ", index, " in ", value.description(),
         ", which has ", count);
  }
  if (value.kind() == ValueKind::kOptional) {
    return frozen(static_cast<const Optional&>(value).content());
  }
  auto part = create<OrtValue>(ort().GetValue, value.native(), static_cast<int>(index),
                               Runtime::get().allocator());
  const ValueType type = value.value_type();
  if (type.sequence && type.key != ElementType::kUndefined) {
    return adopt_composite(std::move(part), {.element = type.element, .key = type.key});
  }
  TensorPtr tensor = Tensor::adopt(Memory::host(), {std::move(part)});
  count_copy(Memory::host(), Memory::host(), tensor->bytes(), {});
  return tensor;
}

}  // namespace ortbind::core
