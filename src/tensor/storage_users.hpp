#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "runtime/lock_order.hpp"
#include "tensor/run_dependencies.hpp"
#include "tensor/tensor_use.hpp"

namespace ortbind::core {

class Fence;

/// Work on a CUDA stream that uses a storage and may not be done yet.
struct QueuedUse {
  std::shared_ptr<Fence> fence;
  bool writes = false;
};

/// Who uses one storage, and who may use it next: any number of readers, or one writer.
///
/// Runs are served in the order in which they started, each after the copies that were under way.
/// A copy waits only for other copies, and is refused if a run is in its way. The lock in here is
/// never held during a copy, a run or a wait for a device.
class StorageUsers {
 public:
  enum class CopyStart : uint8_t { kStarted, kRunReads, kRunWrites, kWouldWait };

  // What bindings have bound.
  void add(TensorUse& use) noexcept;
  void remove(TensorUse& use) noexcept;

  // Copies.
  [[nodiscard]] CopyStart begin_copy(bool writes, bool may_wait);
  void end_copy(bool writes) noexcept;

  // Runs. See RunDependencies and Gate.
  void enqueue(Ticket& ticket, Wakeups& wakeups) noexcept;
  void release(Ticket& ticket, bool failed, Wakeups& wakeups) noexcept;
  void forget_failed_writer() noexcept;
  void end_direct_run(TensorUse& use, bool failed, Wakeups& wakeups) noexcept;

  // Work that a copy or a run has left on a CUDA stream.
  void add_queued(const std::shared_ptr<Fence>& fence, bool writes);
  /// The queued work, not done yet, that a new use must come after.
  [[nodiscard]] std::vector<std::shared_ptr<Fence>> fences_before(bool writes);
  /// For the storage's destructor.
  [[nodiscard]] std::vector<QueuedUse> take_queued() { return std::move(queued_); }

 private:
  using Uses = IntrusiveList<TensorUse, StorageUsers>;
  using Line = IntrusiveList<Ticket>;

  /// Whether the runs of two uses could conflict.
  [[nodiscard]] bool is_shared() const {
    return !writers_.empty() && readers_.size() + writers_.size() > 1;
  }
  [[nodiscard]] bool copies_exclude(bool writes) const {
    return writing_copies_ > 0 || (writes && reading_copies_ > 0);
  }
  /// Makes the gate of a use dirty, or clean again, to match the present state.
  void update_gate(TensorUse& use) const;
  void update_gates(bool of_readers_too) const;
  void set_unseen_failure(Acknowledgement failure);
  void grant_waiting(Wakeups& wakeups);
  void fail_readers(Line::Iterator first, Wakeups& wakeups) const;

  Mutex<LockRank::kLeaf> mutex_;
  Condition copy_ended_;
  Uses readers_;
  Uses writers_;
  Line waiting_;
  int waiting_readers_ = 0;
  int reading_runs_ = 0;
  int writing_runs_ = 0;
  /// Runs that were to write the storage, have failed, and have not been collected.
  int failed_writers_ = 0;
  /// Of the last started run that failed to write the storage, unless it has been written since. It
  /// outlasts that run's binding, and makes the gates dirty so that every run looks at it.
  Acknowledgement unseen_failure_;
  int reading_copies_ = 0;
  int writing_copies_ = 0;
  int waiting_copies_ = 0;
  std::atomic<bool> has_queued_{false};
  std::vector<QueuedUse> queued_;
};

}  // namespace ortbind::core
