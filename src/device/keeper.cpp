#include "device/keeper.hpp"

namespace ortbind::core {

BuiltinSession open_builtin(const std::string& model, const Attach& attach) {
  const auto options = builtin_session_options();
  attach(*options);
  return {model, *options};
}

KeptAllocator::KeptAllocator(const BuiltinSession& keeper, const OrtMemoryInfo* info)
    : allocator_(create<OrtAllocator>(ort().CreateAllocator, keeper.native(), info)) {}

void* KeptAllocator::allocate(int64_t bytes, const Memory& memory) const {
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

void KeptAllocator::release(void* data) const {
  succeeded(ort().AllocatorFree(allocator_.get(), data));
}

}  // namespace ortbind::core
