// The one order in which the core takes its locks. Builds with assertions check it.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <mutex>

namespace ortbind::core {

/// A thread may take a lock only if all that it holds come earlier in this list.
enum class LockRank : uint8_t {
  // Long locks, which may be held while waiting for a device.
  kDeviceStart,
  kGpuStart,
  kOpaqueDevice,
  kCapture,
  kPlugins,
  kRuntime,
  // Short locks. A thread that holds one never waits for a device, a run or a copy.
  kServing,
  kRunControl,
  kCompletion,
  kRunOrder,
  kAnswer,
  /// No other lock is ever taken inside one of these.
  kLeaf,
};

namespace lock_order {

#ifdef NDEBUG
inline constexpr bool kChecked = false;
#else
inline constexpr bool kChecked = true;
#endif

inline constexpr LockRank kFirstShortLock = LockRank::kServing;

/// A bit for each rank that this thread holds.
inline uint32_t& held() {
  thread_local uint32_t ranks = 0;
  return ranks;
}

inline uint32_t bit_of(LockRank rank) { return uint32_t{1} << static_cast<unsigned>(rank); }

inline void require_none_from(LockRank rank, const char* doing) {
  if (kChecked && held() >= bit_of(rank)) {
    static_cast<void>(std::fputs("ortbind: lock order violated: ", stderr));
    static_cast<void>(std::fputs(doing, stderr));
    std::abort();
  }
}

/// Call these two around the holding of a lock that is not a Mutex.
inline void taking(LockRank rank) {
  if (kChecked) {
    require_none_from(rank, "taking a lock while holding one that comes no earlier\n");
    held() |= bit_of(rank);
  }
}

inline void released(LockRank rank) {
  if (kChecked) {
    held() &= ~bit_of(rank);
  }
}

/// Call before waiting for a device, a run or a copy.
inline void about_to_wait() {
  require_none_from(kFirstShortLock, "waiting while holding a short lock\n");
}

}  // namespace lock_order

/// A mutex with its place in the order.
template <LockRank Rank, typename Native = std::mutex>
class Mutex {
 public:
  void lock() {
    lock_order::taking(Rank);
    native_.lock();
  }
  void unlock() {
    native_.unlock();
    lock_order::released(Rank);
  }
  void lock_shared() {
    lock_order::taking(Rank);
    native_.lock_shared();
  }
  void unlock_shared() {
    native_.unlock_shared();
    lock_order::released(Rank);
  }

 private:
  friend class Condition;

  Native native_;
};

/// A condition variable for a Mutex, which the caller of a wait holds.
class Condition {
 public:
  using Time = std::chrono::steady_clock::time_point;

  void notify_one() { native_.notify_one(); }
  void notify_all() { native_.notify_all(); }

  /// Returns false if `deadline` passes before `done()` is true.
  template <LockRank Rank, typename Predicate>
  bool wait(Mutex<Rank>& mutex, const Predicate& done, Time deadline = Time::max()) {
    lock_order::released(Rank);
    lock_order::about_to_wait();
    lock_order::taking(Rank);
    std::unique_lock lock(mutex.native_, std::adopt_lock);
    bool in_time = true;
    if (deadline == Time::max()) {
      native_.wait(lock, done);
    } else {
      in_time = native_.wait_until(lock, deadline, done);
    }
    static_cast<void>(lock.release());
    return in_time;
  }

 private:
  std::condition_variable native_;
};

}  // namespace ortbind::core
