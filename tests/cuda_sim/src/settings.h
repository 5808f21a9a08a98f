// The machine that the simulator pretends to be, and the faults that a test has asked for.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <string_view>

namespace cuda_sim {

inline constexpr int kMaxDevices = 8;

// cuda_sim.h describes each field.
struct Settings {
  int64_t device_count = 2;
  int64_t driver_version = CUDART_VERSION;
  int64_t runtime_version = CUDART_VERSION;
  int64_t capacity = int64_t{8} * 1024 * 1024 * 1024;
  int64_t ledger_only = 0;
  int64_t tf32 = 0;
  int64_t fail_allocation = 0;
  int64_t fail_copy = 0;
  int64_t fail_wait = 0;
  int64_t keep_failing = 0;
};

Settings& settings();

void change_setting(std::string_view name, int64_t value);

// Back to the defaults and the environment's values.
void restore_settings();

// Counts one of the fail_* settings down, and fails the call with `code` when it is due.
void inject_fault(int64_t& countdown, cudaError_t code);

}  // namespace cuda_sim
