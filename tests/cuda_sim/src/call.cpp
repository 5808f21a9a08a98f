#include "call.h"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <utility>
#include <vector>

#include "ledger.h"
#include "settings.h"

namespace cuda_sim {
namespace {

using Callbacks = std::vector<std::function<void()>>;

// A plain pointer, because CUDA is still called after a thread's destructors have run.
thread_local Callbacks* due_callbacks = nullptr;

}  // namespace

void defer_callback(std::function<void()> callback) {
  if (due_callbacks == nullptr) {
    due_callbacks = new Callbacks();
  }
  due_callbacks->push_back(std::move(callback));
}

void run_due_callbacks() {
  if (const std::unique_ptr<Callbacks> due{std::exchange(due_callbacks, nullptr)}) {
    for (const auto& callback : *due) {
      callback();
    }
  }
}

ThreadState& this_thread() {
  thread_local ThreadState state;
  return state;
}

std::mutex& big_lock() { return instance<std::mutex>(); }

void violation(cudaError_t code, const std::string& what) {
  ledger().add(Total::kViolations);
  ledger().last_violation = what;
  std::fprintf(stderr, "cuda-sim: %s\n", what.c_str());
  throw Failure(code);
}

void fatal(const std::string& what) {
  std::fprintf(stderr, "cuda-sim: %s\n", what.c_str());
  std::abort();
}

void require_driver() {
  constexpr int64_t kVersionsPerMajor = 1000;
  if (settings().driver_version / kVersionsPerMajor <
      settings().runtime_version / kVersionsPerMajor) {
    throw Failure(cudaErrorInsufficientDriver);
  }
  if (settings().device_count == 0) {
    throw Failure(cudaErrorNoDevice);
  }
}

void require_device(int device) {
  if (device < 0 || device >= settings().device_count) {
    throw Failure(cudaErrorInvalidDevice);
  }
}

std::span<bool> gpu_contexts() { return instance<std::array<bool, kMaxDevices>>(); }

void use_context(int device) {
  gpu_contexts()[static_cast<size_t>(device)] = true;
  this_thread().device = device;
  this_thread().has_context = true;
}

void* new_handle_value() {
  static uintptr_t next = 0x1000;  // Above cudaStreamLegacy and cudaStreamPerThread.
  next += alignof(void*);
  return reinterpret_cast<void*>(next);
}

}  // namespace cuda_sim

// What the generated stubs call.
extern "C" [[noreturn]] void cuda_sim_unimplemented(const char* name) {
  cuda_sim::fatal(std::string(name) + " was called, which the simulator does not implement");
}
