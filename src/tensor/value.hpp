#pragma once

#include <memory>
#include <string>

#include "runtime/counters.hpp"
#include "runtime/element_type.hpp"

namespace ortbind::core {

enum class ValueKind : uint8_t {
  kUnsupported = ORTBIND_KIND_UNSUPPORTED,
  kTensor = ORTBIND_KIND_TENSOR,
  kSequence = ORTBIND_KIND_SEQUENCE,
  kMap = ORTBIND_KIND_MAP,
  kOptional = ORTBIND_KIND_OPTIONAL,
};

/// Every type that ORT can run: a tensor or a map, maybe in a sequence, maybe optional.
struct ValueType {
  /// Of the tensor, or of the map's values. kUndefined for a type that ortbind does not support.
  ElementType element = ElementType::kUndefined;
  /// kUndefined unless it is a map.
  ElementType key = ElementType::kUndefined;
  bool sequence = false;
  bool optional = false;

  bool operator==(const ValueType&) const = default;

  [[nodiscard]] ValueKind kind() const;
  /// Without the optional around it.
  [[nodiscard]] ValueType content() const { return {element, key, sequence}; }
  /// Whether it is a tensor that can live on a device.
  [[nodiscard]] bool is_numeric_tensor() const {
    return kind() == ValueKind::kTensor && element != ElementType::kString;
  }
  /// "sequence<float32[n]>", given "[n]".
  [[nodiscard]] std::string describe(std::string_view shape = {}) const;
};

inline ValueKind ValueType::kind() const {
  if (element == ElementType::kUndefined) {
    return ValueKind::kUnsupported;
  }
  if (optional) {
    return ValueKind::kOptional;
  }
  if (sequence) {
    return ValueKind::kSequence;
  }
  return key == ElementType::kUndefined ? ValueKind::kTensor : ValueKind::kMap;
}

/// A tensor, sequence, map or optional.
class Value {
 public:
  virtual ~Value() = default;
  Value(const Value&) = delete;
  Value& operator=(const Value&) = delete;

  [[nodiscard]] ValueKind kind() const { return kind_; }
  /// An empty optional has no element type.
  [[nodiscard]] virtual ValueType value_type() const = 0;
  /// Null for an empty optional.
  [[nodiscard]] virtual OrtValue* native() const = 0;
  [[nodiscard]] virtual std::string description() const { return value_type().describe(); }

 protected:
  explicit Value(ValueKind kind) : kind_(kind) {}

 private:
  Live live_;
  ValueKind kind_;
};

using ValuePtr = std::shared_ptr<Value>;

}  // namespace ortbind::core
