#include "tensor/dlpack.hpp"

#include <algorithm>
#include <array>

#include "device/cuda_memory.hpp"
#include "runtime/exit_guard.hpp"
#include "tensor/foreign.hpp"

namespace ortbind::core {
namespace {

/// The layout of DLManagedTensorVersioned in DLPack 1.x.
struct Managed {
  uint32_t major = 1;
  uint32_t minor = 1;
  void* context = nullptr;
  void (*deleter)(Managed*) = nullptr;
  uint64_t flags = 0;
  void* data = nullptr;
  int32_t device_type = 0;
  int32_t device_id = 0;
  int32_t rank = 0;
  uint8_t code = 0;
  uint8_t bits = 0;
  uint16_t lanes = 1;
  int64_t* shape = nullptr;
  int64_t* strides = nullptr;
  uint64_t byte_offset = 0;
};

constexpr uint64_t kReadOnly = 1;
constexpr uint64_t kPaddedElements = 4;
constexpr int32_t kCpu = 1;
constexpr int32_t kCuda = 2;
constexpr int32_t kCudaHost = 3;
constexpr int32_t kCudaManaged = 13;

constexpr uint8_t kNoCode = 0xFF;
/// DLPack's type code for each of ONNX's element types. The width tells those of one code apart.
constexpr std::array<uint8_t, ORTBIND_TYPE_INT2 + 1> kCodes = {
    kNoCode, 2, 1, 0,  1,  0,  0,  0, kNoCode, 6,  2,  2, 1, 1,
    5,       5, 4, 10, 11, 12, 13, 1, 0,       17, 14, 1, 0};

ElementType type_of(const Managed& managed) {
  const bool plain = managed.lanes == 1 && (managed.flags & kPaddedElements) == 0;
  for (size_t number = 0; plain && number < kCodes.size(); ++number) {
    const auto type = static_cast<ElementType>(number);
    if (managed.code != kNoCode && kCodes[number] == managed.code &&
        bits_of(type) == managed.bits) {
      return type;
    }
  }
  fail(Code::kUnsupported, "ONNX has no element type for DLPack's code ", managed.code, " with ",
       managed.bits, " bits and ", managed.lanes, " lanes");
}

Memory& memory_of(const Managed& managed) {
  switch (managed.device_type) {
    case kCpu:
      return Memory::host();
    case kCuda:
    case kCudaManaged:
      return CudaMemory::get(managed.device_id, MemoryKind::kCuda);
    case kCudaHost:
      return CudaMemory::get(managed.device_id, MemoryKind::kPinned);
    default:
      fail(Code::kUnsupported, "DLPack's device type ", managed.device_type,
           " is not supported; only host and CUDA memory are");
  }
}

Shape row_major_strides(ShapeView shape) {
  Shape strides(shape.size());
  int64_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = stride;
    stride *= shape[axis];
  }
  return strides;
}

void check_strides(ShapeView shape, ShapeView strides) {
  const Shape expected = row_major_strides(shape);
  for (size_t axis = 0; axis < shape.size() && element_count(shape) > 0; ++axis) {
    // The stride of an axis of one element means nothing.
    if (shape[axis] > 1 && strides[axis] != expected[axis]) {
      fail(Code::kUnsupported, "the DLPack tensor of shape ", describe(shape), " has strides ",
           describe(strides), ", not the row-major ", describe(expected),
           "; make it contiguous first");
    }
  }
}

struct Exported {
  Managed managed;
  TensorPtr tensor;
  Shape shape;
  Shape strides;
};

}  // namespace

TensorPtr import_dlpack(void* managed) {
  const auto& source = *static_cast<const Managed*>(managed);
  if (source.major != 1) {
    fail(Code::kUnsupported, "the tensor is of DLPack version ", source.major,
         "; ortbind takes a DLManagedTensorVersioned of version 1");
  }
  if (source.rank < 0 || source.rank > ORTBIND_MAX_RANK ||
      (source.rank > 0 && source.shape == nullptr)) {
    fail(Code::kInvalidArgument, "the DLPack tensor has no valid shape; its rank is ", source.rank);
  }
  const ElementType type = type_of(source);
  Shape shape(source.shape, source.shape + source.rank);
  const int64_t bytes = checked_bytes(type, shape);
  if (source.strides != nullptr) {
    check_strides(shape, {source.strides, shape.size()});
  }
  void* data =
      source.data != nullptr ? static_cast<char*>(source.data) + source.byte_offset : nullptr;
  TensorPtr tensor = Tensor::wrap({&memory_of(source), data}, bytes, type, std::move(shape),
                                  {.read_only = (source.flags & kReadOnly) != 0});
  const auto release = [](void* context) {
    auto* self = static_cast<Managed*>(context);
    if (self->deleter != nullptr) {
      self->deleter(self);
    }
  };
  release_with(*tensor, release, managed);
  return tensor;
}

void* export_dlpack(TensorPtr tensor) {
  tensor->require_lasting("exported");
  Memory& memory = tensor->memory();
  auto exported = std::make_unique<Exported>();
  Managed& managed = exported->managed;
  managed.data = memory.on_host() ? host_data(*tensor) : device_data(*tensor);
  managed.device_type = kCpu;
  if (memory.kind() == MemoryKind::kPinned) {
    managed.device_type = kCudaHost;
  } else if (memory.kind() == MemoryKind::kCuda) {
    managed.device_type = kCuda;
    managed.device_id = CudaMemory::from(memory).gpu();
  }
  exported->shape = tensor->shape();
  exported->strides = row_major_strides(tensor->shape());
  managed.flags = tensor->flags().read_only ? kReadOnly : 0;
  managed.rank = static_cast<int32_t>(exported->shape.size());
  managed.code = kCodes[static_cast<size_t>(tensor->type())];
  managed.bits = static_cast<uint8_t>(bits_of(tensor->type()));
  managed.shape = exported->shape.data();
  managed.strides = exported->strides.data();
  managed.deleter = [](Managed* self) {
    const ExitGuard guard;
    if (!ExitGuard::exiting()) {
      delete static_cast<Exported*>(self->context);
    }
  };
  exported->tensor = std::move(tensor);
  managed.context = exported.release();
  return &managed;
}

}  // namespace ortbind::core
