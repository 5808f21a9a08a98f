// Device and pinned memory.
//
// A device address is a mapping with no access rights, so the host faults if it touches one. Its
// bytes live in a second mapping, the shadow, which only the simulator's own work reaches.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

namespace cuda_sim {

enum class MemoryKind : uint8_t { kPageable, kPinned, kDevice };

// Where a range of addresses lives.
struct Place {
  MemoryKind kind = MemoryKind::kPageable;
  int device = 0;
  std::byte* bytes = nullptr;  // Where the host can really read and write the range.
};

struct Usage {
  int64_t allocations = 0;
  int64_t bytes = 0;
};

class AddressSpace {
 public:
  // The memory is filled with garbage.
  void* allocate(MemoryKind kind, int device, size_t size);

  // Returns the GPU that it was allocated on.
  int free(MemoryKind kind, void* address);

  // A range that starts in an allocation and does not end in it is a violation.
  [[nodiscard]] Place find(const void* address, size_t size) const;

  // For a computation on `device`, to which any other memory is a violation.
  [[nodiscard]] float* floats_on(int device, const float* address, size_t count) const;

  // `device` may be kAllDevices.
  [[nodiscard]] Usage usage(MemoryKind kind, int device) const;

 private:
  struct Allocation {
    Place place;
    size_t size = 0;
  };

  std::map<uintptr_t, Allocation> allocations_;
};

AddressSpace& memory();

}  // namespace cuda_sim
