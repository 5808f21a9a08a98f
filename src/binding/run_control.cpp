#include "binding/run_control.hpp"

namespace ortbind::core {

void RunControl::set_timeout(std::chrono::microseconds timeout) {
  if (timeout.count() < 0) {
    fail(Code::kInvalidArgument, "a time-out cannot be negative, got ", timeout.count(),
         " microseconds");
  }
  if (timeout.count() == 0) {
    alarm_.reset();
  } else if (!alarm_) {
    alarm_.emplace([this] { cancel({timeout_}); });
  }
  timeout_ = timeout;
}

void RunControl::run() {
  if (try_direct_run()) [[likely]] {
    return;
  }
  const auto scheduled = schedule(ScheduledRun::Mode::kBlocking);
  scheduled->run_for_caller();
  scheduled->wait();
}

bool RunControl::try_direct_run() {
  RunQueue& queue = session_.run_queue();
  if (queue.is_serial() && !queue.try_enter()) [[unlikely]] {
    return false;
  }
  if (!gate_.try_begin_direct_run()) [[unlikely]] {
    if (queue.is_serial()) {
      queue.leave();
    }
    return false;
  }
  try {
    work_.check_run(false);
    if (alarm_) [[unlikely]] {
      alarm_->set(timeout_);
    }
    work_.execute(false);
  } catch (...) {
    end_direct_run(true);
    throw;
  }
  end_direct_run(false);
  return true;
}

void RunControl::end_direct_run(bool failed) noexcept {
  if (alarm_) [[unlikely]] {
    alarm_->clear();
  }
  if (RunQueue& queue = session_.run_queue(); queue.is_serial()) [[unlikely]] {
    queue.leave();
  }
  if (gate_.try_leave_direct_run()) [[likely]] {
    return;
  }
  if (gate_.end_direct_run(failed)) {
    // Under the lock, so that it comes after the stop of whoever cancelled the run.
    const std::scoped_lock lock(mutex_);
    options_.resume();
  }
  gate_.leave();
}

std::shared_ptr<ScheduledRun> RunControl::schedule(ScheduledRun::Mode mode) {
  const bool blocking = mode == ScheduledRun::Mode::kBlocking;
  const auto collected = [this] {
    const std::scoped_lock lock(mutex_);
    current_.reset();
    gate_.leave();
  };
  gate_.enter_for_run();
  std::shared_ptr<ScheduledRun> scheduled;
  try {
    work_.check_run(!blocking);
    scheduled = std::make_shared<ScheduledRun>(
        ScheduledRun::Owner{session_, gate_, options_, work_, collected}, mode, timeout_);
  } catch (...) {
    gate_.leave();
    throw;
  }
  // A worker may begin the run at once, and from then on a cancel must find it.
  const std::scoped_lock lock(mutex_);
  scheduled->schedule();
  current_ = scheduled;
  current_is_blocking_ = blocking;
  if (!blocking) {
    last_started_ = scheduled->acknowledgement();
  }
  return scheduled;
}

CompletionPtr RunControl::start() {
  if (session_.stream() == nullptr) {
    return schedule(ScheduledRun::Mode::kInBackground);
  }
  auto scheduled = schedule(ScheduledRun::Mode::kOnStream);
  scheduled->run_for_caller();
  return scheduled;
}

CompletionPtr RunControl::acknowledge_started_run(bool even_if_collected) {
  const std::scoped_lock lock(mutex_);
  CompletionPtr started = current_is_blocking_ ? nullptr : current_;
  // This may be before the run's end, but until it is collected its failure counts anyway.
  if (last_started_ && (started || even_if_collected)) {
    *last_started_ = true;
  }
  last_started_.reset();
  return started;
}

void RunControl::wait() {
  if (const CompletionPtr started = acknowledge_started_run(/*even_if_collected=*/true)) {
    started->wait();
  }
}

void RunControl::finish() noexcept {
  if (const CompletionPtr started = acknowledge_started_run(/*even_if_collected=*/false)) {
    started->finish();
  }
}

void RunControl::cancel(StopReason reason) noexcept {
  std::unique_lock lock(mutex_);
  if (const CompletionPtr scheduled = current_) {
    lock.unlock();
    scheduled->cancel(reason);
  } else if (gate_.request_cancel()) {
    options_.stop(reason);
  }
}

}  // namespace ortbind::core
