#include "ledger.h"

#include <array>

#include "call.h"

namespace cuda_sim {
namespace {

struct Line {
  std::string_view name;
  Total total;
  bool per_device = false;
};

constexpr std::array kLines{
    Line{.name = "allocations", .total = Total::kAllocations, .per_device = true},
    Line{.name = "frees", .total = Total::kFrees, .per_device = true},
    Line{.name = "allocated_bytes", .total = Total::kAllocatedBytes, .per_device = true},
    Line{.name = "pinned_allocations", .total = Total::kPinnedAllocations},
    Line{.name = "pinned_frees", .total = Total::kPinnedFrees},
    Line{.name = "host_to_device_bytes", .total = Total::kHostToDeviceBytes},
    Line{.name = "host_to_device_copies", .total = Total::kHostToDeviceCopies},
    Line{.name = "device_to_host_bytes", .total = Total::kDeviceToHostBytes},
    Line{.name = "device_to_host_copies", .total = Total::kDeviceToHostCopies},
    Line{.name = "device_to_device_bytes", .total = Total::kDeviceToDeviceBytes},
    Line{.name = "device_to_device_copies", .total = Total::kDeviceToDeviceCopies},
    Line{.name = "peer_bytes", .total = Total::kPeerBytes},
    Line{.name = "peer_copies", .total = Total::kPeerCopies},
    Line{.name = "host_to_host_bytes", .total = Total::kHostToHostBytes},
    Line{.name = "host_to_host_copies", .total = Total::kHostToHostCopies},
    Line{.name = "pageable_copies", .total = Total::kPageableCopies},
    Line{.name = "memsets", .total = Total::kMemsets},
    Line{.name = "memset_bytes", .total = Total::kMemsetBytes},
    Line{.name = "gemms", .total = Total::kGemms, .per_device = true},
    Line{.name = "kernel_launches", .total = Total::kKernelLaunches},
    Line{.name = "stream_waits", .total = Total::kStreamWaits},
    Line{.name = "event_waits", .total = Total::kEventWaits},
    Line{.name = "device_waits", .total = Total::kDeviceWaits},
    Line{.name = "implicit_device_waits", .total = Total::kImplicitDeviceWaits},
    Line{.name = "stream_event_waits", .total = Total::kStreamEventWaits},
    Line{.name = "captures", .total = Total::kCaptures},
    Line{.name = "graph_launches", .total = Total::kGraphLaunches},
    Line{.name = "injected_faults", .total = Total::kInjectedFaults},
    Line{.name = "violations", .total = Total::kViolations},
};

}  // namespace

void Ledger::add(Total total, int64_t amount) { totals_[{total, kAllDevices}] += amount; }

void Ledger::add_on(int device, Total total, int64_t amount) {
  add(total, amount);
  totals_[{total, device}] += amount;
}

std::optional<int64_t> Ledger::read(std::string_view name, int device) const {
  for (const Line& line : kLines) {
    if (line.name == name && (device == kAllDevices || line.per_device)) {
      const auto found = totals_.find({line.total, device});
      return found == totals_.end() ? 0 : found->second;
    }
  }
  return std::nullopt;
}

void Ledger::reset() {
  totals_.clear();
  last_violation.clear();
}

Ledger& ledger() { return instance<Ledger>(); }

}  // namespace cuda_sim
