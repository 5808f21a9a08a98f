#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "binding/completion_queue.hpp"
#include "binding/run_options.hpp"
#include "runtime/alarm.hpp"

namespace ortbind::core {

/// The outcome of one piece of work, its cancellation and its deadline. It is shared by all who
/// wait for that work, and says nothing about any other. A subclass is the work itself.
class Completion : public std::enable_shared_from_this<Completion> {
 public:
  virtual ~Completion() = default;
  Completion(const Completion&) = delete;
  Completion& operator=(const Completion&) = delete;

  /// Waits until the work has ended, also on the device, and throws its failure.
  void wait();
  /// The same without throwing.
  void finish() noexcept;
  /// Work that is still waiting ends at once. Work in progress is interrupted, and may yet succeed.
  void cancel(StopReason reason) noexcept;
  /// Has `queue` report `tag` when wait would no longer block.
  void notify(std::shared_ptr<CompletionQueue> queue, int64_t tag);

 protected:
  /// A `timeout` of zero is none.
  explicit Completion(std::chrono::microseconds timeout);

  /// Starts the time-out. Call it once, when the work can be cancelled.
  void start_deadline() noexcept;
  /// Calls `action`, during which the work cannot be cancelled, if it is still waiting.
  template <typename Action>
  void if_waiting(const Action& action) {
    const std::scoped_lock lock(mutex_);
    if (phase_ == Phase::kWaiting) {
      action();
    }
  }
  /// For work that a thread is waiting to do itself: that thread calls await_ready, which returns
  /// after set_ready or once the work has been ended.
  void set_ready() noexcept;
  void await_ready();
  /// Ends the work with this failure, if it has not begun.
  void abort(Failure failure) noexcept;
  /// False if the work has been ended. Otherwise the caller does it, and then calls end.
  [[nodiscard]] bool begin() noexcept;
  /// With a `fence`, the work goes on until then, on a CUDA stream.
  void end(std::optional<Failure> failure, std::shared_ptr<Fence> fence) noexcept;
  /// A successful end in two steps, for work that ends in groups. A thread that is woken often
  /// takes the waker's core, so none is until `announce`. The caller holds a reference throughout.
  void succeed_unannounced() noexcept;
  void announce() noexcept;
  /// Returns when end has been called.
  void await_end();

  /// Asks the work in progress to stop. It is called at most once, under the completion's lock.
  virtual void interrupt(StopReason reason) noexcept = 0;
  /// Called once, with no lock held, when the work is over or will never begin, and before anyone
  /// who waits learns that. `failure` is nothing for a success.
  virtual void release(std::optional<Code> failure, bool was_interrupted) noexcept = 0;
  /// Called on the first thread that waits, before any wait returns. It waits for the fence, which
  /// may be null, and may set the failure.
  virtual void collect(Fence* fence, std::optional<Failure>& failure) noexcept = 0;

 private:
  enum class Phase : uint8_t { kWaiting, kRunning, kEnding, kEnded, kCollecting, kCollected };

  void publish(std::optional<Failure> failure, std::shared_ptr<Fence> fence) noexcept;

  Mutex<LockRank::kCompletion> mutex_;
  Condition changed_;
  Phase phase_ = Phase::kWaiting;
  bool ready_ = false;
  bool interrupted_ = false;
  std::optional<Failure> failure_;
  std::shared_ptr<Fence> fence_;
  std::vector<CompletionQueue::Notice> notices_;
  std::chrono::microseconds timeout_;
  std::optional<Alarm> deadline_;
};

using CompletionPtr = std::shared_ptr<Completion>;

}  // namespace ortbind::core
