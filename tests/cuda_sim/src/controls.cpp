// The functions of cuda_sim.h.
#include <algorithm>
#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "address_space.h"
#include "call.h"
#include "cuda_sim.h"
#include "handles.h"
#include "ledger.h"
#include "scheduler.h"
#include "settings.h"

using namespace cuda_sim;

namespace {

std::optional<int64_t> present_state(std::string_view name, int device) {
  if (name == "live_allocations") {
    return memory().usage(MemoryKind::kDevice, device).allocations;
  }
  if (name == "live_bytes") {
    return memory().usage(MemoryKind::kDevice, device).bytes;
  }
  if (name == "contexts") {
    const auto all = gpu_contexts();
    return std::ranges::count(
        device == kAllDevices ? all : all.subspan(static_cast<size_t>(device), 1), true);
  }
  if (device != kAllDevices) {
    return std::nullopt;
  }
  if (name == "live_pinned_allocations") {
    return memory().usage(MemoryKind::kPinned, device).allocations;
  }
  if (name == "live_pinned_bytes") {
    return memory().usage(MemoryKind::kPinned, device).bytes;
  }
  if (name == "live_streams") {
    return scheduler().live_streams();
  }
  if (name == "live_events") {
    return events().size();
  }
  if (name == "live_graphs") {
    return executable_graphs().size();
  }
  if (name == "queued_work") {
    return scheduler().queued_work();
  }
  if (name == "blocked_threads") {
    return scheduler().blocked_threads();
  }
  return std::nullopt;
}

std::shared_ptr<Stream> known_stream(void* handle) {
  try {
    return scheduler().stream(static_cast<cudaStream_t>(handle));
  } catch (const Failure&) {
    fatal("a control function was given a stream that does not exist");
  }
}

}  // namespace

int64_t cuda_sim_count(const char* name) {
  const std::scoped_lock lock(big_lock());
  std::string_view line = name;
  int device = kAllDevices;
  if (line.size() > 2 && line[line.size() - 2] == ':' && line.back() >= '0' &&
      line.back() < '0' + kMaxDevices) {
    device = line.back() - '0';
    line.remove_suffix(2);
  }
  if (const auto total = ledger().read(line, device)) {
    return *total;
  }
  if (const auto state = present_state(line, device)) {
    return *state;
  }
  fatal(std::string("the ledger has no line named ") + name);
}

void cuda_sim_set(const char* name, int64_t value) {
  const std::scoped_lock lock(big_lock());
  change_setting(name, value);
}

void cuda_sim_reset_ledger() {
  const std::scoped_lock lock(big_lock());
  ledger().reset();
}

void cuda_sim_reset() {
  cuda_sim_release();
  cuda_sim_drain();
  const std::scoped_lock lock(big_lock());
  scheduler().forget_errors();
  restore_settings();
  ledger().reset();
}

void cuda_sim_hold_compute() {
  const std::scoped_lock lock(big_lock());
  scheduler().hold_compute();
}

void cuda_sim_hold_stream(void* stream) {
  const std::scoped_lock lock(big_lock());
  scheduler().hold(known_stream(stream));
}

void cuda_sim_release() {
  const std::scoped_lock lock(big_lock());
  scheduler().release();
}

int64_t cuda_sim_await_blocked(int64_t threads, int64_t timeout_ms) {
  const std::scoped_lock lock(big_lock());
  return scheduler().await_blocked(threads, std::chrono::milliseconds(timeout_ms)) ? 1 : 0;
}

void cuda_sim_drain() {
  {
    const std::scoped_lock lock(big_lock());
    scheduler().drain();
  }
  run_due_callbacks();
}

int64_t cuda_sim_stream_work(void* stream) {
  const std::scoped_lock lock(big_lock());
  return known_stream(stream)->work_issued;
}

const char* cuda_sim_last_violation() {
  thread_local std::string copy;
  const std::scoped_lock lock(big_lock());
  copy = ledger().last_violation;
  return copy.c_str();
}
