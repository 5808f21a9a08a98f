// Sequences, maps and optionals. They never change, so they need no ordering.
#pragma once

#include <span>

#include "tensor/tensor.hpp"

namespace ortbind::core {

/// `type` is that of the elements of an empty sequence.
ValuePtr make_sequence(std::span<const ValuePtr> items, int32_t type);
ValuePtr make_map(const Tensor& keys, const Tensor& values);
/// `content` is null for an empty optional.
ValuePtr make_optional_value(const ValuePtr& content);

/// An optional around a value that no one else has.
ValuePtr wrap_optional(ValuePtr content);
/// A sequence or map of ORT's, on the host.
ValuePtr adopt_composite(Owned<OrtValue> value, ValueType type);

/// An optional's content, which is null if it is empty, or any other value itself.
Value* content_of(Value& value);

int64_t part_count(const Value& value);
ValuePtr part_of(const Value& value, int64_t index);

}  // namespace ortbind::core
