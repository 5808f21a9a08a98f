#pragma once

#include <functional>

#include "binding/completion.hpp"
#include "binding/runnable.hpp"
#include "runtime/run_queue.hpp"
#include "tensor/run_dependencies.hpp"

namespace ortbind::core {

/// One run that may have to wait: first for the runs and copies that use its tensors, and then for
/// a thread of its device. It holds no thread of the core's until it can start.
class ScheduledRun final : public Completion,
                           public RunDependencies::Listener,
                           public RunQueue::Job {
 public:
  enum class Mode : uint8_t {
    /// The caller waits for the whole run.
    kBlocking,
    /// The caller waits until the run is queued on the caller's stream.
    kOnStream,
    /// The caller does not wait.
    kInBackground,
  };

  /// The binding's side of the run. All of it must live until `collected` has been called.
  struct Owner {
    const Session& session;
    Gate& gate;
    RunOptions& options;
    Runnable& work;
    std::function<void()> collected;
  };

  /// The caller has entered the gate for a run.
  ScheduledRun(Owner owner, Mode mode, std::chrono::microseconds timeout);

  /// Takes the run's place behind those that started earlier.
  void schedule() noexcept;
  /// Unless the mode is kInBackground, the caller then calls this, which returns once the run has
  /// been executed or has failed.
  void run_for_caller();
  /// Null for a blocking run.
  [[nodiscard]] const Acknowledgement& acknowledgement() const {
    return dependencies_.acknowledgement();
  }

 private:
  void on_ready() noexcept override;
  void on_input_failed() noexcept override;
  void run_on_worker() noexcept override;
  void interrupt(StopReason reason) noexcept override { owner_.options.stop(reason); }
  void release(std::optional<Code> failure, bool was_interrupted) noexcept override;
  void collect(Fence* fence, std::optional<Failure>& failure) noexcept override;

  void hand_to_worker() noexcept;
  void run_here() noexcept;
  /// Returns the end of the work on the caller's stream, or null if it is done.
  [[nodiscard]] std::shared_ptr<Fence> execute();

  Owner owner_;
  Mode mode_;
  RunQueue& queue_;
  RunDependencies dependencies_;
  /// The binding has cleaned up after any failure by itself.
  bool failed_in_work_ = false;
};

}  // namespace ortbind::core
