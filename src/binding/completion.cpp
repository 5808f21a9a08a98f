#include "binding/completion.hpp"

#include <utility>

namespace ortbind::core {

Completion::Completion(std::chrono::microseconds timeout) : timeout_(timeout) {
  if (timeout.count() == 0) {
    return;
  }
  deadline_.emplace([this] {
    const ExitGuard guard;
    if (const CompletionPtr self = weak_from_this().lock()) {
      self->cancel({timeout_});
    }
  });
}

void Completion::start_deadline() noexcept {
  const std::scoped_lock lock(mutex_);
  if (deadline_ && phase_ < Phase::kEnding) {
    deadline_->set(timeout_);
  }
}

void Completion::set_ready() noexcept {
  const std::scoped_lock lock(mutex_);
  ready_ = true;
  changed_.notify_all();
}

void Completion::await_ready() {
  const std::scoped_lock lock(mutex_);
  changed_.wait(mutex_, [this] { return ready_ || phase_ >= Phase::kEnded; });
}

void Completion::await_end() {
  const std::scoped_lock lock(mutex_);
  changed_.wait(mutex_, [this] { return phase_ >= Phase::kEnded; });
}

bool Completion::begin() noexcept {
  const std::scoped_lock lock(mutex_);
  if (phase_ != Phase::kWaiting) {
    return false;
  }
  phase_ = Phase::kRunning;
  return true;
}

void Completion::abort(Failure failure) noexcept {
  {
    const std::scoped_lock lock(mutex_);
    if (phase_ != Phase::kWaiting) {
      return;
    }
    phase_ = Phase::kEnding;
  }
  publish(std::move(failure), nullptr);
}

void Completion::cancel(StopReason reason) noexcept {
  abort(reason.describe());
  const std::scoped_lock lock(mutex_);
  if (phase_ == Phase::kRunning && !std::exchange(interrupted_, true)) {
    interrupt(reason);
  }
}

void Completion::end(std::optional<Failure> failure, std::shared_ptr<Fence> fence) noexcept {
  {
    const std::scoped_lock lock(mutex_);
    phase_ = Phase::kEnding;
  }
  publish(std::move(failure), std::move(fence));
}

void Completion::succeed_unannounced() noexcept {
  std::unique_lock lock(mutex_);
  phase_ = Phase::kEnding;
  lock.unlock();
  if (deadline_) {
    deadline_->clear();
  }
  release(std::nullopt, interrupted_);
  lock.lock();
  phase_ = Phase::kEnded;
  for (CompletionQueue::Notice& notice : notices_) {
    notice.post_without_waking(nullptr);
  }
}

void Completion::announce() noexcept {
  // This needs no lock: once the work has ended, nothing is added to the notices.
  changed_.notify_all();
  for (const CompletionQueue::Notice& notice : notices_) {
    notice.wake_pollers();
  }
}

void Completion::publish(std::optional<Failure> failure, std::shared_ptr<Fence> fence) noexcept {
  if (deadline_) {
    deadline_->clear();
  }
  release(failure ? std::optional(failure->code) : std::nullopt, interrupted_);
  const std::scoped_lock lock(mutex_);
  failure_ = std::move(failure);
  fence_ = std::move(fence);
  phase_ = Phase::kEnded;
  changed_.notify_all();
  for (CompletionQueue::Notice& notice : notices_) {
    notice.post(fence_);
  }
}

void Completion::notify(std::shared_ptr<CompletionQueue> queue, int64_t tag) {
  CompletionQueue::Notice notice(std::move(queue), tag);
  const std::scoped_lock lock(mutex_);
  if (phase_ >= Phase::kEnded) {
    notice.post(fence_);
  } else {
    notices_.push_back(std::move(notice));
  }
}

void Completion::finish() noexcept {
  std::unique_lock lock(mutex_);
  changed_.wait(mutex_, [this] { return phase_ == Phase::kEnded || phase_ == Phase::kCollected; });
  if (phase_ == Phase::kCollected) {
    return;
  }
  phase_ = Phase::kCollecting;
  lock.unlock();
  collect(fence_.get(), failure_);
  lock.lock();
  const auto passed = std::move(fence_);
  phase_ = Phase::kCollected;
  changed_.notify_all();
  lock.unlock();
}

void Completion::wait() {
  finish();
  if (failure_) {
    throw_error(failure_->code, failure_->message);
  }
}

}  // namespace ortbind::core
