#include "device/allocator_session.hpp"

namespace ortbind::core {

BuiltinSession open_builtin(const std::string& model, const Attach& attach) {
  const auto options = builtin_session_options();
  attach(*options);
  return {model, *options};
}

OrtStatus* wait_for_session(OrtSession* session) {
  // These wait for the providers that read the model's inputs or write its outputs, whatever is
  // bound. Any other provider's results were read back during the run.
  const auto binding = create<OrtIoBinding>(ort().CreateIoBinding, session);
  OrtStatus* status = ort().SynchronizeBoundOutputs(binding.get());
  return status != nullptr ? status : ort().SynchronizeBoundInputs(binding.get());
}

DeviceAllocator::DeviceAllocator(const BuiltinSession& allocator_session, const OrtMemoryInfo* info)
    : allocator_(create<OrtAllocator>(ort().CreateAllocator, allocator_session.native(), info)) {}

void* DeviceAllocator::allocate(int64_t bytes, const Memory& memory) const {
  void* data = nullptr;
  OrtStatus* status = ort().AllocatorAlloc(allocator_.get(), static_cast<size_t>(bytes), &data);
  if (status != nullptr || data == nullptr) {
    const std::string problem =
        text("out of memory: cannot allocate ", bytes, " bytes in ", memory.name());
    check(status, Code::kOutOfMemory, problem);
    fail(Code::kOutOfMemory, problem);
  }
  return data;
}

void DeviceAllocator::release(void* data) const {
  succeeded(ort().AllocatorFree(allocator_.get(), data));
}

}  // namespace ortbind::core
