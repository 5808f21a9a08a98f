#pragma once

#include <atomic>

#include "device/cuda_memory.hpp"

namespace ortbind::core {

/// A point in a CUDA stream: it is passed when all that was queued before it is done.
class Fence {
 public:
  /// If this fails, it first waits for the stream, whose work nothing else could wait for.
  Fence(Memory& gpu, CudaRuntime::Stream stream);
  ~Fence();
  Fence(const Fence&) = delete;
  Fence& operator=(const Fence&) = delete;

  [[nodiscard]] bool is_passed();
  /// What is known without asking the device.
  [[nodiscard]] bool was_seen_passed() const { return passed_; }
  /// Whether wait would block. It would not if the fence is passed, or if the device has failed.
  [[nodiscard]] bool is_pending() noexcept;
  /// Blocks this thread, and no other stream.
  void wait();
  /// Holds back what is queued on `stream` from now on.
  void hold(CudaRuntime::Stream stream);

 private:
  CudaRuntime::Status query();

  Memory& gpu_;
  CudaRuntime::Event event_ = nullptr;
  std::atomic<bool> passed_{false};
};

}  // namespace ortbind::core
