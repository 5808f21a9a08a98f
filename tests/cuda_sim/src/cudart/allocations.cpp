// Allocating and freeing device and pinned memory.
#include <cuda_runtime_api.h>

#include "address_space.h"
#include "call.h"
#include "capture.h"
#include "ledger.h"
#include "scheduler.h"
#include "settings.h"

using namespace cuda_sim;

namespace {

void* allocate(const char* name, MemoryKind kind, size_t size) {
  captures().check_unsafe_call(name);
  inject_fault(settings().fail_allocation, cudaErrorMemoryAllocation);
  return memory().allocate(kind, this_thread().device, size);
}

// As in CUDA, freeing waits for everything on the GPU.
int wait_and_free(const char* name, MemoryKind kind, void* address) {
  captures().check_unsafe_call(name);
  ledger().add(Total::kImplicitDeviceWaits);
  scheduler().wait_for_device(memory().find(address, 0).device);
  return memory().free(kind, address);
}

}  // namespace

cudaError_t cudaMalloc(void** devPtr, size_t size) {
  *devPtr = nullptr;
  return call([&] {
    if (size > 0) {
      *devPtr = allocate("cudaMalloc", MemoryKind::kDevice, size);
      ledger().add_on(this_thread().device, Total::kAllocations);
      ledger().add_on(this_thread().device, Total::kAllocatedBytes, static_cast<int64_t>(size));
    }
  });
}

cudaError_t cudaFree(void* devPtr) {
  return call([&] {
    if (devPtr != nullptr) {
      ledger().add_on(wait_and_free("cudaFree", MemoryKind::kDevice, devPtr), Total::kFrees);
    }
  });
}

cudaError_t cudaMallocHost(void** ptr, size_t size) {
  *ptr = nullptr;
  return call([&] {
    if (size > 0) {
      *ptr = allocate("cudaMallocHost", MemoryKind::kPinned, size);
      ledger().add(Total::kPinnedAllocations);
    }
  });
}

cudaError_t cudaHostAlloc(void** pHost, size_t size, unsigned int /*flags*/) {
  return cudaMallocHost(pHost, size);
}

cudaError_t cudaFreeHost(void* ptr) {
  return call([&] {
    if (ptr != nullptr) {
      wait_and_free("cudaFreeHost", MemoryKind::kPinned, ptr);
      ledger().add(Total::kPinnedFrees);
    }
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* ptr) {
  return call([&] {
    const Place place = memory().find(ptr, 0);
    void* address = const_cast<void*>(ptr);
    *attributes = {};
    if (place.kind == MemoryKind::kPageable) {
      attributes->type = cudaMemoryTypeUnregistered;
      attributes->device = cudaInvalidDeviceId;
      attributes->hostPointer = address;
      return;
    }
    const bool pinned = place.kind == MemoryKind::kPinned;
    attributes->type = pinned ? cudaMemoryTypeHost : cudaMemoryTypeDevice;
    attributes->device = place.device;
    attributes->devicePointer = address;
    attributes->hostPointer = pinned ? address : nullptr;
  });
}
