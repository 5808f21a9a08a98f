#include "tensor/foreign.hpp"

#include "device/device.hpp"
#include "runtime/builtin_graph.hpp"
#include "tensor/access.hpp"
#include "tensor/strings.hpp"

namespace ortbind::core {
namespace {

/// ORT has no call that takes another reference to a value, but an I/O binding holds one.
std::shared_ptr<void> retain(const OrtValue* value) {
  static const auto* const holder =
      new BuiltinSession(graphs::identity(ElementType::kFloat32), *builtin_session_options());
  auto binding = create<OrtIoBinding>(ort().CreateIoBinding, holder->native());
  check(ort().BindOutput(binding.get(), "held", value));
  return binding;
}

TensorPtr copy_strings(const OrtValue* value, const Shape& shape) {
  TensorPtr copy = Tensor::allocate(Memory::host(), ElementType::kString, shape, Fill::kZeros);
  const std::vector<std::string> strings = read_strings(value, copy->count());
  write_strings(*copy, std::vector<std::string_view>(strings.begin(), strings.end()));
  return copy;
}

}  // namespace

TensorPtr wrap_native(const OrtValue* value, TensorFlags flags) {
  if (ask<int>(ort().HasValue, value) == 0 || ask<int>(ort().IsTensor, value) == 0) {
    fail(Code::kTypeMismatch, "the OrtValue is not a tensor");
  }
  auto [type, shape] = layout_of(value);
  if (type == ElementType::kString) {
    return copy_strings(value, shape);
  }
  const auto* info = ask<const OrtMemoryInfo*>(ort().GetTensorMemoryInfo, value);
  Memory* memory = device_of(info).memory_for(info);
  if (memory == nullptr && !is_host_accessible(info)) {
    fail(Code::kUnsupported, "the OrtValue is in ", ask<const char*>(ort().MemoryInfoGetName, info),
         " memory, which ortbind does not know");
  }
  void* data = const_cast<void*>(ask<const void*>(ort().GetTensorData, value));
  const int64_t bytes = checked_bytes(type, shape);
  TensorPtr tensor = Tensor::wrap({memory != nullptr ? memory : &Memory::host(), data}, bytes, type,
                                  std::move(shape), flags);
  tensor->storage().keep(retain(value));
  return tensor;
}

void release_with(const Tensor& tensor, void (*release)(void*), void* context) {
  struct Caller {
    Caller(void (*function)(void*), void* argument) : call(function), with(argument) {}
    ~Caller() { call(with); }
    Caller(const Caller&) = delete;
    Caller& operator=(const Caller&) = delete;

    void (*call)(void*);
    void* with;
  };
  if (release != nullptr) {
    tensor.storage().keep(std::make_shared<Caller>(release, context));
  }
}

void* host_data(const Tensor& tensor) {
  if (tensor.holds_strings()) {
    fail(Code::kTypeMismatch, "a string tensor has no memory to view; read its strings instead");
  }
  if (!tensor.memory().on_host()) {
    fail(Code::kInvalidArgument, "the tensor ", tensor.description(), " is in ",
         tensor.memory().name(), ", which the host cannot read; copy it to the host instead");
  }
  order_after_queued(tensor, true);
  return tensor.address().data;
}

void* device_data(const Tensor& tensor) {
  if (tensor.memory().on_host()) {
    fail(Code::kInvalidArgument, "the tensor ", tensor.description(), " is in ",
         tensor.memory().name(), ", which is host memory and has no device address");
  }
  if (tensor.memory().kind() == MemoryKind::kOpaque) {
    fail(Code::kUnsupported, "the buffers of ", tensor.memory().name(), " have no address");
  }
  order_after_queued(tensor, true);
  return tensor.address().data;
}

}  // namespace ortbind::core
