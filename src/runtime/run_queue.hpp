#pragma once

#include <memory>
#include <thread>
#include <vector>

#include "runtime/intrusive_list.hpp"
#include "runtime/lock_order.hpp"

namespace ortbind::core {

/// The runs of one device that could start now, in order, and the fixed number of threads that
/// execute them. A run that still waits for another is not in here, and so holds no thread.
class RunQueue {
 public:
  class Job : public ListNode<RunQueue> {
   public:
    virtual ~Job() = default;
    virtual void run_on_worker() noexcept = 0;

   private:
    friend class RunQueue;

    /// Keeps it alive while it is queued.
    std::shared_ptr<Job> self_;
  };

  explicit RunQueue(size_t threads) : width_(threads) {}
  ~RunQueue();
  RunQueue(const RunQueue&) = delete;
  RunQueue& operator=(const RunQueue&) = delete;

  /// Whether the device takes one run at a time. If so, a run on its caller's own thread must be
  /// between try_enter and leave.
  [[nodiscard]] bool is_serial() const { return width_ == 1; }
  /// False if another run is under way or queued.
  [[nodiscard]] bool try_enter();
  void leave();

  /// Whether a job is waiting for a thread, so that one which could go on for long should yield.
  [[nodiscard]] bool has_waiting();

  /// Call before the first push. This is apart from it so that a push cannot fail.
  void start_threads();
  void push(std::shared_ptr<Job> job) noexcept;
  /// Does nothing if the job is not queued. The caller holds a reference to it.
  void withdraw(Job& job) noexcept;

 private:
  void serve();

  size_t width_;
  Mutex<LockRank::kLeaf> mutex_;
  Condition has_work_;
  IntrusiveList<Job, RunQueue> jobs_;
  std::vector<std::thread> threads_;
  size_t running_ = 0;
  bool closing_ = false;
};

}  // namespace ortbind::core
