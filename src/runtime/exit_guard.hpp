#pragma once

#include <atomic>

#include "runtime/per_thread.hpp"

namespace ortbind::core {

/// exit() destroys ORT's statics under whatever other threads are doing, which crashes them. So an
/// exit handler that runs before those destructors refuses new work and waits for the rest. An
/// ExitGuard marks work that it must wait for.
class ExitGuard {
 public:
  ExitGuard() : depth_(PerThread<Depth>::mine().guards) {
    add_to_own(depth_, 1);
    // The handler pays for the processor's half of this fence, so that no call has to.
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  ~ExitGuard() { add_to_own(depth_, -1); }
  ExitGuard(const ExitGuard&) = delete;
  ExitGuard& operator=(const ExitGuard&) = delete;

  /// Check this after making a guard, and stay out of ORT if it is true.
  static bool exiting() { return exiting_.load(); }
  [[noreturn]] static void refuse();

  /// Handlers run last in, first out, and ORT makes statics as it goes. So this is called again
  /// after each step that may have made some: loading, opening a session, its first run.
  static void arm();
  /// `interrupt` is called repeatedly at exit. It asks long work to stop, and returns true while
  /// work that has no guard is still going on.
  static void on_exit(bool (*interrupt)());

 private:
  struct Depth {
    std::atomic<int> guards{0};
  };

  static void drain();

  static inline std::atomic<bool> exiting_{false};
  std::atomic<int>& depth_;
};

}  // namespace ortbind::core
