// What the core counts, so that no copy and no leak is silent.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "ortbind/ortbind.h"

namespace ortbind::core {

enum class Counter : uint8_t {
  kHostToDevice = ORTBIND_COUNTER_HOST_TO_DEVICE_BYTES,
  kDeviceToHost = ORTBIND_COUNTER_DEVICE_TO_HOST_BYTES,
  kDeviceToDevice = ORTBIND_COUNTER_DEVICE_TO_DEVICE_BYTES,
  kHostToHost = ORTBIND_COUNTER_HOST_TO_HOST_BYTES,
  kLiveObjects = ORTBIND_COUNTER_LIVE_OBJECTS,
  kLiveBytes = ORTBIND_COUNTER_LIVE_BYTES,
  kAllocations = ORTBIND_COUNTER_ALLOCATIONS,
  kRuns = ORTBIND_COUNTER_RUNS,
  kGraphCaptures = ORTBIND_COUNTER_GRAPH_CAPTURES,
  kGraphReplays = ORTBIND_COUNTER_GRAPH_REPLAYS,
  kRunsWithoutGraph = ORTBIND_COUNTER_RUNS_WITHOUT_GRAPH,
};

inline constexpr size_t kCounterCount = static_cast<size_t>(Counter::kRunsWithoutGraph) + 1;

/// One binding's counters. The binding's own lock orders all access.
class Tally {
 public:
  void add(Counter counter, int64_t amount = 1) { values_[static_cast<size_t>(counter)] += amount; }
  [[nodiscard]] int64_t get(Counter counter) const { return values_[static_cast<size_t>(counter)]; }

 private:
  std::array<int64_t, kCounterCount> values_{};
};

void add_to_process(Counter counter, int64_t amount);
int64_t process_count(Counter counter);

/// A member or base of everything that counts as a live object.
class Live {
 public:
  Live() { add_to_process(Counter::kLiveObjects, 1); }
  ~Live() { add_to_process(Counter::kLiveObjects, -1); }
  Live(const Live&) = delete;
  Live& operator=(const Live&) = delete;
};

}  // namespace ortbind::core
