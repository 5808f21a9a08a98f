#include "device/allocator_session.hpp"

namespace ortbind::core {

BuiltinSession open_builtin(const std::string& model, const Attach& attach) {
  const auto options = builtin_session_options();
  attach(*options);
  return {model, *options};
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
