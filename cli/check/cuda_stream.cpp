#include "check/cuda_stream.hpp"

#include <cstddef>
#include <string>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#include "check/expect.hpp"

namespace ortbind::cli::checks {
namespace {

void* cuda_function(const char* name) {
  for (const std::string major : {"13", "12"}) {
#ifdef _WIN32
    if (const HMODULE library = GetModuleHandleA(("cudart64_" + major + ".dll").c_str())) {
      return reinterpret_cast<void*>(GetProcAddress(library, name));
    }
#else
    if (void* library = dlopen(("libcudart.so." + major).c_str(), RTLD_NOW | RTLD_NOLOAD)) {
      return dlsym(library, name);
    }
#endif
  }
  throw Skipped("the process has no runtime library of CUDA 12 or 13 to make a stream with");
}

/// Returns a cudaError_t.
template <class... Parameters>
int try_cuda(const char* name, Parameters... arguments) {
  void* function = cuda_function(name);
  expect(function != nullptr, std::string("the CUDA runtime has no ") + name);
  return reinterpret_cast<int (*)(Parameters...)>(function)(arguments...);
}

template <class... Parameters>
void call_cuda(const char* name, Parameters... arguments) {
  expect_count(try_cuda(name, arguments...), 0, std::string("the status of ") + name);
}

}  // namespace

CudaStream::CudaStream() {
  constexpr unsigned kNonBlocking = 1;
  call_cuda("cudaStreamCreateWithFlags", &handle_, kNonBlocking);
}

CudaStream::~CudaStream() { try_cuda("cudaStreamDestroy", handle_); }

void CudaStream::copy(void* target, const void* source, std::int64_t bytes) const {
  constexpr int kDirectionFromAddresses = 4;
  call_cuda("cudaMemcpyAsync", target, source, static_cast<std::size_t>(bytes),
            kDirectionFromAddresses, handle_);
}

void CudaStream::wait() const { call_cuda("cudaStreamSynchronize", handle_); }

}  // namespace ortbind::cli::checks
