#pragma once

namespace ortbind::core {

class Fence;

/// What a binding does in a run, as seen by the classes that decide when, and on which thread.
class Runnable {
 public:
  virtual ~Runnable() = default;

  /// Refuses a run that could not work, before it takes its place among the others. A `started` run
  /// outlasts the call that starts it.
  virtual void check_run(bool started) = 0;
  /// Runs the model, once its tensors are free. Returns true if the work is only queued on the
  /// caller's stream, which needs `may_queue`; complete_queued must then follow.
  virtual bool execute(bool may_queue) = 0;
  /// Waits for the end of that work, and takes its results.
  virtual void complete_queued(Fence& fence) = 0;
  /// For a run that failed outside the two calls above.
  virtual void discard_results() noexcept = 0;
};

}  // namespace ortbind::core
