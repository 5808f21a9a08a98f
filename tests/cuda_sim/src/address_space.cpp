#include "address_space.h"

#include <sys/mman.h>

#include <cstring>
#include <iterator>
#include <string>

#include "call.h"
#include "ledger.h"
#include "settings.h"

namespace cuda_sim {
namespace {

constexpr int kGarbage = 0xCD;

// Mapped after each allocation, so that an address just past its end is known to be an overrun
// and is not taken for the start of a neighbour.
constexpr size_t kGuardBytes = 4096;

std::byte* map(size_t size, int protection) {
  void* address = mmap(nullptr, size + kGuardBytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (address == MAP_FAILED) {
    fatal("the host has no memory for " + std::to_string(size) + " simulated bytes");
  }
  return static_cast<std::byte*>(address);
}

}  // namespace

void* AddressSpace::allocate(MemoryKind kind, int device, size_t size) {
  const int64_t room = settings().capacity - usage(kind, device).bytes;
  if (room < 0 || size > static_cast<size_t>(room)) {
    throw Failure(cudaErrorMemoryAllocation);
  }
  std::byte* bytes = map(size, PROT_READ | PROT_WRITE);
  std::memset(bytes, kGarbage, size);
  void* address = kind == MemoryKind::kDevice ? map(size, PROT_NONE) : bytes;
  allocations_[reinterpret_cast<uintptr_t>(address)] = {
      .place = {.kind = kind, .device = device, .bytes = bytes}, .size = size};
  return address;
}

int AddressSpace::free(MemoryKind kind, void* address) {
  const auto found = allocations_.find(reinterpret_cast<uintptr_t>(address));
  if (found == allocations_.end() || found->second.place.kind != kind) {
    violation(cudaErrorInvalidValue, "freeing an address that is not a live allocation");
  }
  const Allocation allocation = found->second;
  allocations_.erase(found);
  // A device address stays reserved, so that a stale one never leads to a later allocation.
  munmap(allocation.place.bytes, allocation.size + kGuardBytes);
  return allocation.place.device;
}

Place AddressSpace::find(const void* address, size_t size) const {
  const auto start = reinterpret_cast<uintptr_t>(address);
  const auto after = allocations_.upper_bound(start);
  if (after != allocations_.begin()) {
    const auto& [base, allocation] = *std::prev(after);
    const size_t offset = start - base;
    if (offset < allocation.size + kGuardBytes) {
      if (offset > allocation.size || size > allocation.size - offset) {
        violation(cudaErrorInvalidValue, "out of bounds: " + std::to_string(size) +
                                             " bytes at offset " + std::to_string(offset) + " of " +
                                             std::to_string(allocation.size));
      }
      Place place = allocation.place;
      place.bytes += offset;
      return place;
    }
  }
  return {.bytes = static_cast<std::byte*>(const_cast<void*>(address))};
}

float* AddressSpace::floats_on(int device, const float* address, size_t count) const {
  if (count == 0) {
    return nullptr;
  }
  const Place place = find(address, count * sizeof(float));
  const bool on_this_gpu = place.kind == MemoryKind::kDevice && place.device == device;
  if (!on_this_gpu && place.kind != MemoryKind::kPinned) {
    violation(cudaErrorIllegalAddress,
              "GPU " + std::to_string(device) + " computes on memory that it cannot reach");
  }
  return reinterpret_cast<float*>(place.bytes);
}

Usage AddressSpace::usage(MemoryKind kind, int device) const {
  Usage usage;
  for (const auto& [base, allocation] : allocations_) {
    const Place& place = allocation.place;
    if (place.kind == kind && (device == kAllDevices || place.device == device)) {
      ++usage.allocations;
      usage.bytes += static_cast<int64_t>(allocation.size);
    }
  }
  return usage;
}

AddressSpace& memory() { return instance<AddressSpace>(); }

}  // namespace cuda_sim
