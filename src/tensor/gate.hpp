#pragma once

#include <atomic>
#include <cstdint>

#include "runtime/intrusive_list.hpp"

namespace ortbind::core {

class TensorUse;

/// All that other threads need to know about one binding, in one atomic word: whether a call or a
/// run is going on, and whether it is dirty.
///
/// A gate is dirty while someone else's copy, run or queued work could conflict with one of the
/// binding's tensors. A run at a clean gate has nothing to wait for. It is a *direct* run, which
/// costs two atomic operations however many tensors it has. All others go through RunDependencies.
class Gate {
 public:
  /// For a call that is not a run. Refuses while there is another call or a run.
  void enter() { enter_with(kCall); }
  /// The same for a run that is not direct. It lasts until the run has been waited for.
  void enter_for_run() { enter_with(kCall | kRun); }
  void leave() { word_ &= ~kFlags; }

  /// False, with nothing done, if the gate is dirty or busy.
  [[nodiscard]] bool try_begin_direct_run() {
    uint64_t clean = 0;
    return word_.compare_exchange_strong(clean, kDirectRun);
  }
  /// Ends the run and leaves, if no one has taken notice of the run. Otherwise returns false, and
  /// the caller goes on with end_direct_run.
  [[nodiscard]] bool try_leave_direct_run() {
    uint64_t unnoticed = kDirectRun;
    return word_.compare_exchange_strong(unnoticed, 0);
  }
  /// Lets go of the runs that have come to wait for this one, but does not leave. Returns true if
  /// request_cancel succeeded during the run.
  bool end_direct_run(bool failed) noexcept;
  /// False if no direct run is in progress, or if it has been asked before.
  [[nodiscard]] bool request_cancel();

  // For the storages of the binding's tensors.

  void add_dirty() { word_ += kDirty; }
  void remove_dirty() { word_ -= kDirty; }
  /// Whether there is a run that has not been waited for.
  [[nodiscard]] bool has_run() const { return (word_.load() & kRun) != 0; }
  /// If a direct run is in progress, returns true, and that run will report its end to the storages
  /// of its tensors.
  [[nodiscard]] bool watch_direct_run();

  /// The tensors that the binding has bound. Only the holder of the gate may touch the list.
  [[nodiscard]] IntrusiveList<TensorUse, Gate>& uses() { return uses_; }

 private:
  static constexpr uint64_t kCall = 1;
  static constexpr uint64_t kRun = 2;
  static constexpr uint64_t kDirect = 4;
  static constexpr uint64_t kWatched = 8;
  static constexpr uint64_t kCancel = 16;
  /// The rest of the word counts the uses that make the gate dirty.
  static constexpr uint64_t kDirty = 32;
  static constexpr uint64_t kFlags = kDirty - 1;
  static constexpr uint64_t kDirectRun = kCall | kRun | kDirect;

  void enter_with(uint64_t bits);
  /// Returns the word as it was. The flag is set only if that has kDirect.
  uint64_t flag_direct_run(uint64_t flag);

  std::atomic<uint64_t> word_{0};
  IntrusiveList<TensorUse, Gate> uses_;
};

}  // namespace ortbind::core
