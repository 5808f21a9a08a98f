#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>

namespace ortbind::core {

/// All that other threads need to know about one binding, in one word. Tensors point to the gates
/// of the bindings that use them, and not the other way, so a run costs two atomic operations
/// however many tensors it has. Whoever disturbs a binding's tensors asks for its attention, and
/// only then does its next run look at them.
class Gate : public std::enable_shared_from_this<Gate> {
 public:
  /// For a call that is not a run. Refuses while there is another call or a run.
  void enter();
  void leave();

  /// Enters for a run. Returns true if the run is active at once. Otherwise the caller waits for
  /// copies, looks at its tensors and calls activate.
  bool begin_run() {
    uint64_t word = word_.load(std::memory_order_relaxed) & kSerialMask;
    return word_.compare_exchange_strong(word, word | kCall | kRun | kActive) || begin_slowly();
  }
  /// Waits for the copies that began before the run, and takes the request for attention.
  void settle();
  /// False if attention was asked for again since settle.
  bool activate(bool needs_attention);
  /// Ends the active run, and with `leaving` the call too. False, with nothing done, if the run
  /// has a request to cancel, which must be cleared first.
  bool finish(bool leaving) {
    const uint64_t dropped = kActive | (leaving ? kCall | kRun | kFailed : 0);
    uint64_t word = word_.load(std::memory_order_relaxed);
    do {
      if ((word & kCancel) != 0) [[unlikely]] {
        return false;
      }
    } while (!word_.compare_exchange_weak(word, (word & ~dropped) + kSerial));
    wake_if_awaited(word);
    return true;
  }

  /// False if no run is active.
  bool request_cancel();
  void clear_cancel() { word_ &= ~kCancel; }
  [[nodiscard]] bool is_cancelled() const { return (word_.load() & kCancel) != 0; }

  /// For the active run, which leaves its outputs unwritten.
  void mark_failed() {
    failed_run_ = active_run();
    word_ |= kFailed;
  }
  /// Whether that run failed; or for 0, whether one has that has not been waited for.
  [[nodiscard]] bool has_failed(uint64_t run) const {
    return run != 0 ? failed_run_ == run : (word_.load() & kFailed) != 0;
  }

  void ask_attention() { word_ |= kAttention; }
  /// Keeps runs from starting during a copy. False if there is one that has not been waited for.
  bool hold();
  void release_hold() { wake_if_awaited(word_.fetch_sub(kHold)); }

  /// Identifies the active run; 0 if there is none.
  [[nodiscard]] uint64_t active_run() const;
  /// False if that run is still active after `patience`.
  bool await_run(uint64_t run, std::chrono::milliseconds patience);

 private:
  static constexpr uint64_t kCall = 1;
  /// From the start of a run until it has been waited for.
  static constexpr uint64_t kRun = 2;
  /// While a run is using its tensors, or waiting for its turn to.
  static constexpr uint64_t kActive = 4;
  static constexpr uint64_t kAttention = 8;
  static constexpr uint64_t kCancel = 16;
  static constexpr uint64_t kAwaited = 32;
  static constexpr uint64_t kFailed = 64;
  static constexpr uint64_t kHold = uint64_t{1} << 8U;
  static constexpr uint64_t kSerial = uint64_t{1} << 32U;
  static constexpr uint64_t kHoldMask = kSerial - kHold;
  static constexpr uint64_t kSerialMask = ~(kSerial - 1);

  void enter_with(uint64_t bits);
  bool begin_slowly();
  void wake_if_awaited(uint64_t word) {
    if ((word & kAwaited) != 0) [[unlikely]] {
      wake();
    }
  }
  void wake();

  alignas(64) std::atomic<uint64_t> word_{0};
  std::atomic<uint64_t> failed_run_{0};
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace ortbind::core
