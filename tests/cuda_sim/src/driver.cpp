// The driver's library, libcuda: which contexts exist, and which one is a thread's current one.
#include <cuda.h>

#include <cstddef>

#include "call.h"

using namespace cuda_sim;

namespace {

// The two libraries number their errors alike, but only the runtime remembers the last.
template <typename Body>
CUresult driver_call(const Body& body) {
  const cudaError_t before = this_thread().last_error;
  const cudaError_t error = call_without_context(body);
  this_thread().last_error = before;
  return static_cast<CUresult>(error);
}

// A context's handle is the address of this.
bool& context_exists(int device) { return gpu_contexts()[static_cast<size_t>(device)]; }

}  // namespace

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return driver_call([&] {
    require_device(ordinal);
    *device = ordinal;
  });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice dev, unsigned int* flags, int* active) {
  return driver_call([&] {
    require_device(dev);
    *flags = 0;
    *active = context_exists(dev) ? 1 : 0;
  });
}

CUresult cuCtxGetCurrent(CUcontext* pctx) {
  return driver_call([&] {
    const ThreadState& thread = this_thread();
    *pctx =
        reinterpret_cast<CUcontext>(thread.has_context ? &context_exists(thread.device) : nullptr);
  });
}

// NVIDIA does not say which GPU the runtime takes for a thread that has let go of its context. Here
// it is the last one used, which is the harder case: the thread is not back on GPU 0.
CUresult cuCtxSetCurrent(CUcontext ctx) {
  return driver_call([&] {
    if (ctx == nullptr) {
      this_thread().has_context = false;
    } else {
      use_context(static_cast<int>(reinterpret_cast<bool*>(ctx) - gpu_contexts().data()));
    }
  });
}
