// When ONNX Runtime cannot allocate, it calls the aligned `operator new` to get a std::bad_alloc.
// A sanitizer's own version ends the process in place of throwing, so this program replaces it.
#include <cstddef>
#include <cstdlib>
#include <new>

// NOLINTBEGIN(cppcoreguidelines-no-malloc,cppcoreguidelines-owning-memory)
void* operator new(std::size_t bytes, std::align_val_t alignment,
                   const std::nothrow_t& /*tag*/) noexcept {
  const std::size_t least = alignof(std::max_align_t);
  const auto asked = static_cast<std::size_t>(alignment);
  void* address = nullptr;
  return posix_memalign(&address, asked < least ? least : asked, bytes) == 0 ? address : nullptr;
}

void* operator new(std::size_t bytes, std::align_val_t alignment) {
  void* address = operator new(bytes, alignment, std::nothrow);
  if (address == nullptr) {
    throw std::bad_alloc();
  }
  return address;
}

void operator delete(void* address, std::align_val_t /*alignment*/) noexcept { std::free(address); }

void operator delete(void* address, std::size_t /*bytes*/,
                     std::align_val_t /*alignment*/) noexcept {
  std::free(address);
}
// NOLINTEND(cppcoreguidelines-no-malloc,cppcoreguidelines-owning-memory)
