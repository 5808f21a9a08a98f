// Devices, versions and errors.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <utility>

#include "address_space.h"
#include "call.h"
#include "settings.h"

using namespace cuda_sim;

namespace {

struct ErrorText {
  cudaError_t code;
  const char* name;
  const char* text;
};

#define ERROR_TEXT(code, text) \
  ErrorText { code, #code, text }

// Programs match on the first few of these, so they are the real runtime's words.
constexpr std::array kErrors{
    ERROR_TEXT(cudaSuccess, "no error"),
    ERROR_TEXT(cudaErrorMemoryAllocation, "out of memory"),
    ERROR_TEXT(cudaErrorInsufficientDriver,
               "CUDA driver version is insufficient for CUDA runtime version"),
    ERROR_TEXT(cudaErrorNoDevice, "no CUDA-capable device is detected"),
    ERROR_TEXT(cudaErrorInvalidDevice, "invalid device ordinal"),
    ERROR_TEXT(cudaErrorInvalidValue, "invalid argument"),
    ERROR_TEXT(cudaErrorInvalidPitchValue, "a row is wider than its pitch"),
    ERROR_TEXT(cudaErrorInvalidResourceHandle, "a handle is stale or belongs to another GPU"),
    ERROR_TEXT(cudaErrorIllegalAddress, "the GPU used memory that it cannot reach"),
    ERROR_TEXT(cudaErrorIllegalState, "the call is not valid in this state"),
    ERROR_TEXT(cudaErrorNotReady, "the work is not done yet"),
    ERROR_TEXT(cudaErrorNotSupported, "the CUDA simulator cannot run kernels"),
    ERROR_TEXT(cudaErrorUnknown, "a fault injected by the CUDA simulator"),
    ERROR_TEXT(cudaErrorCapturedEvent, "the event was recorded during graph capture"),
    ERROR_TEXT(cudaErrorStreamCaptureUnsupported, "the call is illegal during graph capture"),
    ERROR_TEXT(cudaErrorStreamCaptureInvalidated, "an earlier error broke the graph capture"),
    ERROR_TEXT(cudaErrorStreamCaptureImplicit, "the legacy stream would wait for a capture"),
    ERROR_TEXT(cudaErrorStreamCaptureIsolation, "a capture would wait for work outside it"),
    ERROR_TEXT(cudaErrorStreamCaptureUnmatched, "the capture began on another stream"),
    ERROR_TEXT(cudaErrorStreamCaptureWrongThread, "the capture began on another thread"),
};

ErrorText describe(cudaError_t code) {
  const auto* found = std::ranges::find(kErrors, code, &ErrorText::code);
  if (found == kErrors.end()) {
    return {.code = code, .name = "unrecognized", .text = "the simulator never returns this error"};
  }
  return *found;
}

cudaDeviceProp properties_of(int device) {
  require_device(device);
  cudaDeviceProp gpu{};
  std::snprintf(gpu.name, sizeof gpu.name, "CUDA simulator %d", device);
  gpu.totalGlobalMem = static_cast<size_t>(settings().capacity);
  gpu.major = 8;
  gpu.minor = 0;
  gpu.pciBusID = device + 1;
  gpu.multiProcessorCount = 4;
  gpu.warpSize = 32;
  gpu.maxThreadsPerBlock = 1024;
  gpu.maxThreadsPerMultiProcessor = 2048;
  std::ranges::fill(gpu.maxThreadsDim, 1024);
  std::ranges::fill(gpu.maxGridSize, 65535);
  gpu.sharedMemPerBlock = size_t{48} * 1024;
  gpu.sharedMemPerBlockOptin = size_t{160} * 1024;
  gpu.sharedMemPerMultiprocessor = size_t{160} * 1024;
  gpu.unifiedAddressing = 1;
  return gpu;
}

}  // namespace

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 0;
  return call_without_context([&] { *count = static_cast<int>(settings().device_count); });
}

cudaError_t cudaGetDevice(int* device) {
  return call_without_context([&] { *device = this_thread().device; });
}

cudaError_t cudaSetDevice(int device) {
  return call_without_context([&] {
    require_device(device);
    use_context(device);
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* prop, int device) {
  return call_without_context([&] { *prop = properties_of(device); });
}

#if CUDART_VERSION < 13000
// The header renames the function above to _v2. The real library has the old name as well.
extern "C" cudaError_t old_get_device_properties(cudaDeviceProp* prop,
                                                 int device) asm("cudaGetDeviceProperties");
cudaError_t old_get_device_properties(cudaDeviceProp* prop, int device) {
  return cudaGetDeviceProperties(prop, device);
}
#endif

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attr, int device) {
  return call_without_context([&] {
    const cudaDeviceProp gpu = properties_of(device);
    switch (attr) {
      case cudaDevAttrComputeCapabilityMajor:
        *value = gpu.major;
        break;
      case cudaDevAttrComputeCapabilityMinor:
        *value = gpu.minor;
        break;
      case cudaDevAttrMultiProcessorCount:
        *value = gpu.multiProcessorCount;
        break;
      case cudaDevAttrMaxThreadsPerBlock:
        *value = gpu.maxThreadsPerBlock;
        break;
      case cudaDevAttrMaxGridDimX:
        *value = gpu.maxGridSize[0];
        break;
      case cudaDevAttrMaxSharedMemoryPerBlock:
        *value = static_cast<int>(gpu.sharedMemPerBlock);
        break;
      case cudaDevAttrMaxSharedMemoryPerBlockOptin:
      case cudaDevAttrMaxSharedMemoryPerMultiprocessor:
        *value = static_cast<int>(gpu.sharedMemPerBlockOptin);
        break;
      case cudaDevAttrMemoryPoolsSupported:
        *value = 0;
        break;
      default:
        fatal("device attribute " + std::to_string(attr) + " is not simulated");
    }
  });
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return call([&] {
    const int64_t used = memory().usage(MemoryKind::kDevice, this_thread().device).bytes;
    *free = static_cast<size_t>(std::max<int64_t>(settings().capacity - used, 0));
    *total = static_cast<size_t>(settings().capacity);
  });
}

// The two versions can be read with no driver.
cudaError_t cudaDriverGetVersion(int* driverVersion) {
  const std::scoped_lock lock(big_lock());
  *driverVersion = static_cast<int>(settings().driver_version);
  return cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int* runtimeVersion) {
  const std::scoped_lock lock(big_lock());
  *runtimeVersion = static_cast<int>(settings().runtime_version);
  return cudaSuccess;
}

cudaError_t cudaGetLastError() { return std::exchange(this_thread().last_error, cudaSuccess); }

cudaError_t cudaPeekAtLastError() { return this_thread().last_error; }

const char* cudaGetErrorName(cudaError_t error) { return describe(error).name; }

const char* cudaGetErrorString(cudaError_t error) { return describe(error).text; }
