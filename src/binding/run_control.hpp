#pragma once

#include "binding/scheduled_run.hpp"

namespace ortbind::core {

/// Starts, stops and waits for the runs of one binding.
///
/// A blocking run that has nothing to wait for is a direct run: it happens in the call, and
/// allocates nothing. Every other run is a ScheduledRun.
class RunControl {
 public:
  /// Before any of these is destroyed, call finish.
  RunControl(const Session& session, Gate& gate, RunOptions& options, Runnable& work)
      : session_(session), gate_(gate), options_(options), work_(work) {}

  /// Only the holder of the gate may call these two.
  [[nodiscard]] std::chrono::microseconds timeout() const { return timeout_; }
  void set_timeout(std::chrono::microseconds timeout);

  void run();
  CompletionPtr start();
  /// Waits for the started run, if there is one, and throws its failure. Also if its completion has
  /// been waited for, later runs may then read what it failed to write.
  void wait();
  /// Waits for a run whose outcome no one wants. One that is already collected belongs to a future,
  /// whose owner may yet have to learn of its failure.
  void finish() noexcept;
  void cancel(StopReason reason = {}) noexcept;

 private:
  /// False, with nothing done, if the run cannot be a direct one.
  [[nodiscard]] bool try_direct_run();
  void end_direct_run(bool failed) noexcept;
  [[nodiscard]] std::shared_ptr<ScheduledRun> schedule(ScheduledRun::Mode mode);
  [[nodiscard]] CompletionPtr acknowledge_started_run(bool even_if_collected);

  const Session& session_;
  Gate& gate_;
  RunOptions& options_;
  Runnable& work_;
  std::chrono::microseconds timeout_{0};

  Mutex<LockRank::kRunControl> mutex_;
  /// Null unless there is a scheduled run that has not been waited for.
  CompletionPtr current_;
  bool current_is_blocking_ = false;
  Acknowledgement last_started_;
  /// The time-out of a direct run.
  std::optional<Alarm> alarm_;
};

}  // namespace ortbind::core
