#pragma once

#include <optional>

#include "tensor/shape.hpp"
#include "tensor/storage.hpp"
#include "tensor/value.hpp"

namespace ortbind::core {

class Tensor;
using TensorPtr = std::shared_ptr<Tensor>;

/// As ortbind_tensor_flag has them.
struct TensorFlags {
  bool read_only = false;
  bool call_scoped = false;
};

/// A type and a shape over the start of a storage. None of the three ever changes.
class Tensor final : public Value {
  struct Private {};

 public:
  static TensorPtr allocate(Memory& memory, ElementType type, Shape shape, Fill fill);
  /// Over memory that is the caller's.
  static TensorPtr wrap(Address address, int64_t bytes, ElementType type, Shape shape,
                        TensorFlags flags);
  /// Over a tensor that ORT allocated in `memory`.
  static TensorPtr adopt(Memory& memory, Lender lender);
  /// Another tensor over the storage of `base`, which it must fit.
  static TensorPtr view(const TensorPtr& base, ElementType type, Shape shape);
  /// `spare` if it has this type and shape, else a view of it if that fits, else a new tensor with
  /// room for at least `room` bytes. `spare` may be null.
  static TensorPtr reuse(const TensorPtr& spare, Memory& memory, ElementType type, Shape shape,
                         int64_t room = 0);

  Tensor(Private /*unused*/, ElementType type, Shape shape, int64_t bytes)
      : Value(ValueKind::kTensor), type_(type), shape_(std::move(shape)), bytes_(bytes) {}

  [[nodiscard]] ElementType type() const { return type_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] int64_t count() const { return element_count(shape_); }
  /// 0 for strings.
  [[nodiscard]] int64_t bytes() const { return bytes_; }
  [[nodiscard]] TensorFlags flags() const { return flags_; }
  [[nodiscard]] bool holds_strings() const { return type_ == ElementType::kString; }

  [[nodiscard]] Storage& storage() const { return *storage_; }
  [[nodiscard]] Address address() const { return storage_->address(); }
  [[nodiscard]] Memory& memory() const { return *address().memory; }
  [[nodiscard]] bool overlaps(const Tensor& other) const;

  [[nodiscard]] ValueType value_type() const override { return {.element = type_}; }
  [[nodiscard]] OrtValue* native() const override {
    return view_ ? view_.get() : storage_->adopted_value();
  }
  [[nodiscard]] std::string description() const override { return describe(type_, shape_); }
  /// Whether native() owns the memory, so that ORT could keep it alive.
  [[nodiscard]] bool is_adopted() const { return !view_; }
  /// A value that owns nothing, and that ORT takes to be in `place`.
  [[nodiscard]] Owned<OrtValue> alias(const Memory& place) const;

  void make_read_only() { flags_.read_only = true; }
  /// `purpose` completes "cannot be ...".
  void require_writable(std::string_view purpose) const;
  /// Refuses memory that its owner could free under work that outlasts the call.
  void require_lasting(std::string_view purpose) const;

 private:
  ElementType type_;
  TensorFlags flags_;
  Shape shape_;
  int64_t bytes_;
  /// Either the storage is part of this tensor, which saves an allocation, or of base_.
  std::optional<Storage> own_;
  TensorPtr base_;
  Storage* storage_ = nullptr;
  Owned<OrtValue> view_;
};

/// The type and shape of a tensor of ORT's.
std::pair<ElementType, Shape> layout_of(const OrtValue* tensor);

/// `value` is a tensor.
inline TensorPtr as_tensor(const ValuePtr& value) {
  return std::static_pointer_cast<Tensor>(value);
}

/// The same memory under another shape, in which one dimension may be -1.
TensorPtr reshape(const TensorPtr& tensor, Shape shape);

}  // namespace ortbind::core
