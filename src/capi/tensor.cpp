// The C ABI of tensors, transfers and buffers.
#include <algorithm>

#include "capi/objects.hpp"
#include "tensor/access.hpp"
#include "tensor/copying.hpp"
#include "tensor/dlpack.hpp"
#include "tensor/foreign.hpp"
#include "tensor/host_array.hpp"
#include "tensor/strings.hpp"
#include "tensor/transfer.hpp"

using namespace ortbind::core;

namespace {

HostArray host_array(int32_t conversion, int32_t host_type, const void* data, int64_t count) {
  if (conversion < ORTBIND_CONVERSION_BYTES || conversion > ORTBIND_CONVERSION_VALUE) {
    fail(Code::kInvalidArgument, conversion, " is not a conversion");
  }
  check_array(data, count, "the array");
  const bool raw = conversion == ORTBIND_CONVERSION_BYTES;
  return {static_cast<Conversion>(conversion), raw ? ElementType::kUint8 : element_type(host_type),
          const_cast<void*>(data), count};
}

TensorFlags flags_from(int32_t flags) {
  if ((flags & ~(ORTBIND_FLAG_READ_ONLY | ORTBIND_FLAG_CALL_SCOPED)) != 0) {
    fail(Code::kInvalidArgument, "the flags ", flags, " are not those of wrapped memory");
  }
  return {(flags & ORTBIND_FLAG_READ_ONLY) != 0, (flags & ORTBIND_FLAG_CALL_SCOPED) != 0};
}

int32_t flags_of(const Tensor& tensor) {
  return (tensor.flags().read_only ? ORTBIND_FLAG_READ_ONLY : 0) |
         (tensor.flags().call_scoped ? ORTBIND_FLAG_CALL_SCOPED : 0) |
         (tensor.memory().on_host() ? ORTBIND_FLAG_HOST_ACCESSIBLE : 0);
}

std::vector<std::string_view> split_strings(const void* data, std::span<const int64_t> lengths) {
  std::vector<std::string_view> strings;
  const char* next = static_cast<const char*>(data);
  for (const int64_t length : lengths) {
    check_array(data, length, "a string");
    strings.emplace_back(next, static_cast<size_t>(length));
    next += length;
  }
  return strings;
}

}  // namespace

ortbind_error* ortbind_tensor_allocate(ortbind_memory memory, int32_t type, const int64_t* shape,
                                       int64_t rank, ortbind_value* tensor) {
  return giving(tensor, [&] {
    return HeldValue::open(Tensor::allocate(memory_from(memory), element_type(type),
                                            shape_from(shape, rank), Fill::kZeros));
  });
}

ortbind_error* ortbind_tensor_create(ortbind_memory memory, int32_t type, const int64_t* shape,
                                     int64_t rank, int32_t conversion, int32_t host_type,
                                     const void* data, int64_t count, ortbind_value* tensor) {
  return giving(tensor, [&] {
    const HostArray array = host_array(conversion, host_type, data, count);
    Shape extents = shape_from(shape, rank);
    check_fills(array, element_type(type), extents);
    TensorPtr made = Tensor::allocate(memory_from(memory), element_type(type), std::move(extents),
                                      Fill::kAnything);
    write_array(*made, array);
    return HeldValue::open(std::move(made));
  });
}

ortbind_error* ortbind_tensor_wrap(ortbind_memory memory, void* data, int64_t bytes, int32_t type,
                                   const int64_t* shape, int64_t rank, int32_t flags,
                                   void (*release)(void* context), void* context,
                                   ortbind_value* tensor) {
  return giving(tensor, [&] {
    const TensorPtr made = Tensor::wrap({&memory_from(memory), data}, bytes, element_type(type),
                                        shape_from(shape, rank), flags_from(flags));
    const ortbind_value handle = HeldValue::open(made);
    release_with(*made, release, context);
    return handle;
  });
}

ortbind_error* ortbind_tensor_wrap_native(const void* ort_value, int32_t flags,
                                          ortbind_value* tensor) {
  return giving(tensor, [&] {
    const auto* value = static_cast<const OrtValue*>(required(ort_value, "the OrtValue"));
    return HeldValue::open(wrap_native(value, flags_from(flags)));
  });
}

ortbind_error* ortbind_tensor_describe(ortbind_value tensor, int32_t* type, int64_t* shape,
                                       int64_t* rank, int64_t* bytes, int32_t* flags,
                                       const char** memory_name) {
  return guarded([&] {
    const HeldTensor pinned(tensor);
    tell(type, pinned->type());
    if (shape != nullptr) {
      std::ranges::copy(pinned->shape(), shape);
    }
    tell(rank, pinned->shape().size());
    tell(bytes, pinned->bytes());
    tell(flags, flags_of(*pinned));
    tell(memory_name, pinned->memory().name().c_str());
  });
}

ortbind_error* ortbind_tensor_get_host_data(ortbind_value tensor, void** data) {
  return giving(data, [&] { return host_data(*HeldTensor(tensor)); });
}

ortbind_error* ortbind_tensor_get_device_data(ortbind_value tensor, void** data) {
  return giving(data, [&] { return device_data(*HeldTensor(tensor)); });
}

ortbind_error* ortbind_tensor_write(ortbind_value tensor, int32_t conversion, int32_t host_type,
                                    const void* data, int64_t count) {
  return guarded([&] {
    const HeldTensor target(tensor);
    target->require_writable("written");
    const Access access(nullptr, target.get());
    write_array(*target, host_array(conversion, host_type, data, count));
  });
}

ortbind_error* ortbind_tensor_read(ortbind_value tensor, int64_t first, int32_t conversion,
                                   int32_t host_type, void* data, int64_t count) {
  return guarded([&] {
    const HeldTensor source(tensor);
    const Access access(source.get(), nullptr);
    read_array(*source, first, host_array(conversion, host_type, data, count));
  });
}

ortbind_error* ortbind_tensor_try_write(ortbind_value tensor, int32_t conversion, int32_t host_type,
                                        const void* data, int64_t count) {
  return guarded([&] {
    const HeldTensor target(tensor, /*may_wait=*/false);
    target->require_writable("written");
    const Access access(nullptr, target.get(), Access::WithoutWaiting());
    write_array(*target, host_array(conversion, host_type, data, count));
  });
}

ortbind_error* ortbind_tensor_try_read(ortbind_value tensor, int64_t first, int32_t conversion,
                                       int32_t host_type, void* data, int64_t count) {
  return guarded([&] {
    const HeldTensor source(tensor, /*may_wait=*/false);
    const Access access(source.get(), nullptr, Access::WithoutWaiting());
    read_array(*source, first, host_array(conversion, host_type, data, count));
  });
}

ortbind_error* ortbind_tensor_write_strings(ortbind_value tensor, const void* data,
                                            const int64_t* lengths, int64_t count) {
  return guarded([&] {
    const HeldTensor target(tensor);
    const Access access(nullptr, target.get());
    write_strings(*target, split_strings(data, array_of(lengths, count, "the list of lengths")));
  });
}

ortbind_error* ortbind_tensor_read_strings(ortbind_value tensor, ortbind_strings** strings) {
  return giving(strings, [&] {
    const HeldTensor source(tensor);
    const Access access(source.get(), nullptr);
    return to_strings(read_strings(*source));
  });
}

ortbind_error* ortbind_tensor_copy(ortbind_value source, ortbind_value target) {
  return guarded([&] {
    const HeldTensor from(source);
    const HeldTensor to(target);
    const Access access(from.get(), to.get());
    copy_tensor(*from, *to);
  });
}

ortbind_error* ortbind_tensor_clone(ortbind_value tensor, ortbind_memory memory,
                                    ortbind_value* clone) {
  return giving(clone, [&] {
    const HeldTensor source(tensor);
    const Access access(source.get(), nullptr);
    return HeldValue::open(ortbind::core::clone(*source, memory_from(memory)));
  });
}

ortbind_error* ortbind_tensor_reshape(ortbind_value tensor, const int64_t* shape, int64_t rank,
                                      ortbind_value* reshaped) {
  return giving(reshaped, [&] {
    return HeldValue::open(reshape(HeldTensor(tensor).share(), shape_from(shape, rank)));
  });
}

ortbind_error* ortbind_tensor_slice(ortbind_value tensor, int64_t axis, int64_t start, int64_t end,
                                    ortbind_value* slice) {
  return giving(slice, [&] {
    const HeldTensor source(tensor);
    const Access access(source.get(), nullptr);
    return HeldValue::open(ortbind::core::slice(*source, axis, start, end));
  });
}

ortbind_error* ortbind_transfer_start(ortbind_value source, ortbind_value target,
                                      ortbind_transfer* transfer) {
  return giving(transfer, [&] {
    return HeldTransfer::open(
        std::make_shared<Transfer>(HeldTensor(source).share(), HeldTensor(target).share()));
  });
}

ortbind_error* ortbind_transfer_wait(ortbind_transfer transfer) {
  return guarded([&] { HeldTransfer(transfer)->wait(); });
}

ortbind_error* ortbind_transfer_close(ortbind_transfer transfer) {
  return HeldTransfer::close(transfer);
}

ortbind_error* ortbind_tensor_import_dlpack(void* managed, ortbind_value* tensor) {
  return giving(tensor, [&] {
    return HeldValue::open(import_dlpack(required(managed, "the DLPack tensor")));
  });
}

ortbind_error* ortbind_tensor_export_dlpack(ortbind_value tensor, void** managed) {
  return giving(managed, [&] { return export_dlpack(HeldTensor(tensor).share()); });
}

ortbind_error* ortbind_buffer_allocate(ortbind_memory memory, int64_t bytes,
                                       ortbind_buffer* buffer) {
  return giving(buffer, [&] {
    if (bytes < 0) {
      fail(Code::kInvalidArgument, "the size of a buffer cannot be negative, got ", bytes);
    }
    return HeldBuffer::open(
        Tensor::allocate(memory_from(memory), ElementType::kUint8, {bytes}, Fill::kZeros));
  });
}

ortbind_error* ortbind_buffer_close(ortbind_buffer buffer) { return HeldBuffer::close(buffer); }

ortbind_error* ortbind_buffer_get_tensor(ortbind_buffer buffer, int32_t type, const int64_t* shape,
                                         int64_t rank, ortbind_value* tensor) {
  return giving(tensor, [&] {
    return HeldValue::open(
        Tensor::view(HeldBuffer(buffer).share(), element_type(type), shape_from(shape, rank)));
  });
}
