#include "tensor/tensor.hpp"

#include <algorithm>

#include "runtime/builtin_graph.hpp"

namespace ortbind::core {
namespace {

constexpr uint32_t kApiWithShapeReference = 24;

void refuse_strings(ElementType type, std::string_view problem) {
  if (type == ElementType::kString) {
    fail(Code::kUnsupported, "a string tensor ", problem);
  }
}

int64_t alignment_of(ElementType type) {
  const bool complex = type == ElementType::kComplex64 || type == ElementType::kComplex128;
  return complex ? width_of(type) / 2 : width_of(type);
}

}  // namespace

std::pair<ElementType, Shape> layout_of(const OrtValue* tensor) {
  const OrtApi& api = ort();
  ONNXTensorElementDataType number = ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED;
  Shape shape;
  if (Runtime::get().library().api_version >= kApiWithShapeReference) {
    const int64_t* extents = nullptr;
    size_t rank = 0;
    check(api.GetTensorElementTypeAndShapeDataReference(tensor, &number, &extents, &rank));
    shape = Shape(extents, extents + rank);
  } else {
    const auto info = create<OrtTensorTypeAndShapeInfo>(api.GetTensorTypeAndShape, tensor);
    check(api.GetTensorElementType(info.get(), &number));
    shape = Shape(ask<size_t>(api.GetDimensionsCount, info.get()));
    check(api.GetDimensions(info.get(), shape.data(), shape.size()));
  }
  const ElementType type = from_ort(number);
  if (type == ElementType::kUndefined) {
    fail(Code::kUnsupported, "ONNX Runtime's element type ", static_cast<int>(number),
         " is newer than ortbind");
  }
  return {type, std::move(shape)};
}

TensorPtr Tensor::allocate(Memory& memory, ElementType type, Shape shape, Fill fill) {
  const int64_t bytes = checked_bytes(type, shape);
  if (type == ElementType::kString) {
    if (memory.kind() != MemoryKind::kHost) {
      refuse_strings(type, text("lives in cpu memory only, not in ", memory.name()));
    }
    return adopt(memory, {create<OrtValue>(ort().CreateTensorAsOrtValue, Runtime::get().allocator(),
                                           shape.data(), shape.size(), to_ort(type))});
  }
  auto tensor = std::make_shared<Tensor>(Private{}, type, std::move(shape), bytes);
  tensor->storage_ = &tensor->own_.emplace(memory, bytes, fill);
  tensor->view_ = tensor->alias(memory);
  return tensor;
}

TensorPtr Tensor::wrap(Address address, int64_t bytes, ElementType type, Shape shape,
                       TensorFlags flags) {
  refuse_strings(type, "cannot wrap memory");
  const int64_t needed = checked_bytes(type, shape);
  if (bytes != needed) {
    fail(Code::kShapeMismatch, describe(type, shape), " takes ", needed,
         " bytes, but the memory has ", bytes);
  }
  if (bytes > 0) {
    if (address.data == nullptr) {
      fail(Code::kInvalidArgument, "the memory for ", describe(type, shape), " is NULL");
    }
    if (reinterpret_cast<uintptr_t>(address.data) % alignment_of(type) != 0) {
      fail(Code::kInvalidArgument, "the memory for ", describe(type, shape), " is not aligned to ",
           alignment_of(type), " bytes");
    }
    address.memory->check_pointer(address.data);
  }
  auto tensor = std::make_shared<Tensor>(Private{}, type, std::move(shape), bytes);
  tensor->flags_ = flags;
  tensor->storage_ = &tensor->own_.emplace(address, bytes, Lender{});
  tensor->view_ = tensor->alias(*address.memory);
  return tensor;
}

TensorPtr Tensor::adopt(Memory& memory, Lender lender) {
  auto [type, shape] = layout_of(lender.value.get());
  const int64_t bytes = checked_bytes(type, shape);
  void* data = bytes > 0 ? ask<void*>(ort().GetTensorMutableData, lender.value.get()) : nullptr;
  auto tensor = std::make_shared<Tensor>(Private{}, type, std::move(shape), bytes);
  tensor->storage_ = &tensor->own_.emplace(Address{&memory, data}, bytes, std::move(lender));
  return tensor;
}

TensorPtr Tensor::view(const TensorPtr& base, ElementType type, Shape shape) {
  refuse_strings(type, "cannot share memory with another tensor");
  const int64_t bytes = checked_bytes(type, shape);
  if (bytes > base->storage().bytes()) {
    fail(Code::kShapeMismatch, describe(type, shape), " takes ", bytes,
         " bytes, but the buffer has ", base->storage().bytes());
  }
  auto tensor = std::make_shared<Tensor>(Private{}, type, std::move(shape), bytes);
  tensor->flags_ = base->flags_;
  tensor->base_ = base->base_ ? base->base_ : base;
  tensor->storage_ = base->storage_;
  tensor->view_ = tensor->alias(base->memory());
  return tensor;
}

TensorPtr Tensor::reuse(const TensorPtr& spare, Memory& memory, ElementType type, Shape shape,
                        int64_t room) {
  if (spare && spare->type_ == type && spare->shape_ == shape) {
    return spare;
  }
  const int64_t bytes = checked_bytes(type, shape);
  if (spare && type != ElementType::kString && bytes <= spare->storage().bytes()) {
    return view(spare, type, std::move(shape));
  }
  if (room <= bytes) {
    return allocate(memory, type, std::move(shape), Fill::kAnything);
  }
  return view(allocate(memory, ElementType::kUint8, {room}, Fill::kAnything), type,
              std::move(shape));
}

Owned<OrtValue> Tensor::alias(const Memory& place) const {
  return view_value(place.info(), address().data, bytes_, type_, shape_);
}

bool Tensor::overlaps(const Tensor& other) const {
  if (bytes_ == 0 || other.bytes_ == 0) {
    return holds_strings() && storage_ == other.storage_;
  }
  const auto start = reinterpret_cast<uintptr_t>(address().data);
  const auto other_start = reinterpret_cast<uintptr_t>(other.address().data);
  if (memory().kind() == MemoryKind::kOpaque || other.memory().kind() == MemoryKind::kOpaque) {
    return start == other_start;
  }
  // The host and all CUDA GPUs share one address space.
  return start < other_start + other.bytes_ && other_start < start + bytes_;
}

void Tensor::require_writable(std::string_view purpose) const {
  if (flags_.read_only) {
    fail(Code::kInvalidArgument, "the tensor ", description(), " is read-only, so it cannot be ",
         purpose);
  }
}

void Tensor::require_lasting(std::string_view purpose) const {
  if (flags_.call_scoped) {
    fail(Code::kInvalidArgument, "the tensor ", description(),
         " wraps memory that could be closed at any time, so it cannot be ", purpose,
         ", which outlasts the call; use a tensor that ortbind allocated");
  }
}

TensorPtr reshape(const TensorPtr& tensor, Shape shape) {
  const Shape wanted = shape;
  if (const auto open = std::ranges::find(shape, -1); open != shape.end()) {
    *open = 1;
    checked_bytes(tensor->type(), shape);
    const int64_t rest = element_count(shape);
    if (rest == 0) {
      fail(Code::kShapeMismatch, "the -1 in ", describe(wanted), " could be any size");
    }
    *open = tensor->count() / rest;
  }
  checked_bytes(tensor->type(), shape);
  if (element_count(shape) != tensor->count()) {
    fail(Code::kShapeMismatch, "cannot reshape ", tensor->description(), ", which has ",
         tensor->count(), " elements, to ", describe(wanted));
  }
  return Tensor::view(tensor, tensor->type(), std::move(shape));
}

}  // namespace ortbind::core
