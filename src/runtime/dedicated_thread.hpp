#pragma once

#include <exception>
#include <functional>
#include <thread>

#include "runtime/lock_order.hpp"

namespace ortbind::core {

/// One thread, started by the first call, for work that must always happen on the same one. CUDA
/// graphs belong to the thread that captured them.
class DedicatedThread {
 public:
  DedicatedThread() = default;
  ~DedicatedThread();
  DedicatedThread(const DedicatedThread&) = delete;
  DedicatedThread& operator=(const DedicatedThread&) = delete;

  /// Runs `job` on the thread, waits for it, and rethrows what it threw. One call at a time.
  void call(const std::function<void()>& job);

 private:
  void serve();

  Mutex<LockRank::kLeaf> mutex_;
  Condition changed_;
  const std::function<void()>* job_ = nullptr;
  std::exception_ptr failure_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace ortbind::core
