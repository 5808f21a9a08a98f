#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "tensor/gate.hpp"

namespace ortbind::core {

class RunDependencies;
class StorageUsers;

/// Set once the user has waited for a started run, and so knows how it ended. That is not the same
/// as a wait on its completion, which a language makes by itself for every future.
using Acknowledgement = std::shared_ptr<std::atomic<bool>>;

/// A run's place in the line for one storage. It is under that storage's lock.
struct Ticket : ListNode<> {
  RunDependencies* run = nullptr;
  StorageUsers* storage = nullptr;
  bool reads = false;
  bool writes = false;
};

/// The runs whose wait has ended while a lock was held. They are told when this is destroyed, so
/// declare it before the lock.
class Wakeups {
 public:
  Wakeups() = default;
  ~Wakeups() {
    if (!runs_.empty()) {
      deliver();
    }
  }
  Wakeups(const Wakeups&) = delete;
  Wakeups& operator=(const Wakeups&) = delete;

  /// Does nothing for a run that has been woken before.
  void add(RunDependencies& run) noexcept;

 private:
  void deliver() noexcept;

  IntrusiveList<RunDependencies, Wakeups> runs_;
};

/// Orders one run after the earlier runs and copies that conflict with it, without holding a
/// thread. The run takes a ticket at each of its storages, and may start when all are granted.
class RunDependencies : public ListNode<Wakeups> {
 public:
  /// Hears exactly one of the two, on any thread and with no lock held, unless it releases first.
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void on_ready() noexcept = 0;
    /// A run that was to write one of its inputs has failed.
    virtual void on_input_failed() noexcept = 0;
  };

  /// For the tensors of a gate that the caller holds until release. A blocking run has no
  /// `acknowledgement`, since its caller cannot miss its failure.
  RunDependencies(Gate& gate, Acknowledgement acknowledgement);

  /// `listener` owns this object.
  void enqueue(const std::shared_ptr<Listener>& listener) noexcept;
  /// Ends the run's use of its tensors, or its wait for them. If it `failed`, so do the runs that
  /// read its outputs, both those behind it and those that start before forget_failure. Later ones
  /// fail too, until the failure is acknowledged or something else writes those outputs.
  void release(bool failed) noexcept;
  /// For a run that was released as failed, when it is collected.
  void forget_failure() noexcept;

  // For the storages, under their locks.
  void grant(Wakeups& wakeups) noexcept;
  void fail_input(Wakeups& wakeups) noexcept;
  [[nodiscard]] const Acknowledgement& acknowledgement() const { return acknowledgement_; }

 private:
  friend class Wakeups;

  Acknowledgement acknowledgement_;
  /// One for each storage.
  std::vector<Ticket> tickets_;
  std::weak_ptr<Listener> listener_;
  /// Keeps the listener alive while it is in a Wakeups.
  std::shared_ptr<Listener> waking_;
  /// The tickets that are not granted yet, and one more until all have been taken.
  std::atomic<size_t> missing_{0};
  std::atomic<bool> enqueued_{false};
  std::atomic<bool> input_failed_{false};
  std::atomic<bool> woken_{false};
};

}  // namespace ortbind::core
