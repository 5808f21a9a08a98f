// The totals that tests read. cuda_sim.h describes each.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace cuda_sim {

enum class Total : uint8_t {
  kAllocations,
  kFrees,
  kAllocatedBytes,
  kPinnedAllocations,
  kPinnedFrees,
  kHostToDeviceBytes,
  kHostToDeviceCopies,
  kDeviceToHostBytes,
  kDeviceToHostCopies,
  kDeviceToDeviceBytes,
  kDeviceToDeviceCopies,
  kPeerBytes,
  kPeerCopies,
  kHostToHostBytes,
  kHostToHostCopies,
  kPageableCopies,
  kMemsets,
  kMemsetBytes,
  kGemms,
  kKernelLaunches,
  kStreamWaits,
  kEventWaits,
  kDeviceWaits,
  kImplicitDeviceWaits,
  kStreamEventWaits,
  kCaptures,
  kGraphLaunches,
  kInjectedFaults,
  kViolations,
};

// In place of a GPU's number: all of them together.
inline constexpr int kAllDevices = -1;

class Ledger {
 public:
  void add(Total total, int64_t amount = 1);

  // Adds to the overall total and to one GPU's share of it.
  void add_on(int device, Total total, int64_t amount = 1);

  // Empty if no total has that name, or if it is not kept for each GPU and `device` names one.
  [[nodiscard]] std::optional<int64_t> read(std::string_view name, int device) const;

  void reset();

  std::string last_violation;

 private:
  std::map<std::pair<Total, int>, int64_t> totals_;
};

Ledger& ledger();

}  // namespace cuda_sim
