#include "binding/scheduled_run.hpp"

#include <utility>

#include "device/fence.hpp"
#include "tensor/access.hpp"

namespace ortbind::core {

ScheduledRun::ScheduledRun(Owner owner, Mode mode, std::chrono::microseconds timeout)
    : Completion(timeout),
      owner_(std::move(owner)),
      mode_(mode),
      queue_(owner_.session.run_queue()),
      dependencies_(owner_.gate,
                    mode == Mode::kBlocking ? nullptr : std::make_shared<std::atomic<bool>>()) {
  if (mode == Mode::kInBackground || queue_.is_serial()) {
    queue_.start_threads();
  }
}

void ScheduledRun::schedule() noexcept {
  dependencies_.enqueue({shared_from_this(), this});
  start_deadline();
}

void ScheduledRun::on_ready() noexcept {
  if (mode_ == Mode::kInBackground) {
    hand_to_worker();
  } else {
    set_ready();
  }
}

void ScheduledRun::on_input_failed() noexcept {
  abort(
      make_failure(Code::kFailed, "the run that was to write an input of this one has failed or ",
                   "was cancelled; wait for that one to get its error, and write the input again"));
}

void ScheduledRun::hand_to_worker() noexcept {
  if_waiting([this] { queue_.push({shared_from_this(), this}); });
}

void ScheduledRun::run_for_caller() {
  await_ready();
  if (!queue_.is_serial()) {
    run_here();
  } else if (queue_.try_enter()) {
    run_here();
    queue_.leave();
  } else {
    hand_to_worker();
  }
  await_end();
}

void ScheduledRun::run_on_worker() noexcept { run_here(); }

void ScheduledRun::run_here() noexcept {
  if (!begin()) {
    return;
  }
  const ExitGuard guard;
  std::shared_ptr<Fence> fence;
  std::optional<Failure> failure;
  try {
    if (ExitGuard::exiting()) {
      ExitGuard::refuse();
    }
    fence = execute();
  } catch (...) {
    failure = current_failure();
  }
  end(std::move(failure), std::move(fence));
}

std::shared_ptr<Fence> ScheduledRun::execute() {
  const bool may_queue = mode_ == Mode::kOnStream;
  void* const stream = owner_.session.stream();
  for (const TensorUse& use : owner_.gate.uses()) {
    // The host may read a host tensor at any point of the run, whatever is on the stream.
    const bool on_stream = may_queue && use.tensor()->memory().kind() == MemoryKind::kCuda;
    order_after_queued(*use.tensor(), use.writes(), on_stream ? stream : nullptr);
  }
  failed_in_work_ = true;
  const bool queued = owner_.work.execute(may_queue);
  failed_in_work_ = false;
  if (!queued) {
    return nullptr;
  }
  // Whoever uses these tensors next waits for the fence, and no longer for this run.
  auto fence = std::make_shared<Fence>(owner_.session.memory(), stream);
  for (const TensorUse& use : owner_.gate.uses()) {
    use.tensor()->storage().users().add_queued(fence, use.writes());
  }
  return fence;
}

void ScheduledRun::release(std::optional<Code> failure, bool was_interrupted) noexcept {
  queue_.withdraw(*this);
  if (was_interrupted) {
    owner_.options.resume();
  }
  dependencies_.release(failure.has_value());
}

void ScheduledRun::collect(Fence* fence, std::optional<Failure>& failure) noexcept {
  if (failure) {
    dependencies_.forget_failure();
    if (!failed_in_work_) {
      owner_.work.discard_results();
    }
  } else if (fence != nullptr) {
    try {
      owner_.work.complete_queued(*fence);
    } catch (...) {
      failure = current_failure();
    }
  }
  owner_.collected();
}

}  // namespace ortbind::core
