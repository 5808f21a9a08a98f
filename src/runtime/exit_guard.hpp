#pragma once

#include <atomic>
#include <cstddef>

namespace ortbind::core {

inline constexpr size_t kCacheLine = 64;
inline constexpr size_t kShards = 16;

/// A number below kShards that is fixed per thread, so that threads seldom share a counter.
size_t thread_shard();

/// exit() destroys ORT's statics under whatever other threads are doing, which crashes them. So an
/// exit handler that runs before those destructors refuses new work and waits for the rest. An
/// ExitGuard marks work that it must wait for.
class ExitGuard {
 public:
  ExitGuard();
  ~ExitGuard();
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
  static void drain();

  static inline std::atomic<bool> exiting_{false};
  size_t shard_;
};

}  // namespace ortbind::core
