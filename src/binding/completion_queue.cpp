#include "binding/completion_queue.hpp"

#include <algorithm>

#include "device/fence.hpp"
#include "runtime/alarm.hpp"
#include "runtime/exit_guard.hpp"

namespace ortbind::core {
namespace {

/// CUDA cannot wait for the first of several events, so those who poll ask it this often.
constexpr std::chrono::microseconds kFenceCheck{100};

}  // namespace

void CompletionQueue::Notice::post_without_waking(const std::shared_ptr<Fence>& fence) noexcept {
  entry_.front().fence = fence;
  const std::scoped_lock lock(queue_->mutex_);
  std::list<Entry>& list = fence ? queue_->on_streams_ : queue_->ended_;
  list.splice(list.end(), entry_);
}

void CompletionQueue::check_fences(std::unique_lock<Mutex<LockRank::kLeaf>>& lock) {
  const ExitGuard guard;
  if (ExitGuard::exiting()) {
    ExitGuard::refuse();
  }
  std::list<Entry> pending = std::move(on_streams_);
  on_streams_.clear();
  std::list<Entry> passed;
  lock.unlock();
  for (auto next = pending.begin(); next != pending.end();) {
    if (const auto entry = next++; !entry->fence->is_pending()) {
      entry->fence.reset();
      passed.splice(passed.end(), pending, entry);
    }
  }
  lock.lock();
  on_streams_.splice(on_streams_.begin(), pending);
  ended_.splice(ended_.end(), passed);
  // Another thread that polls may have gone to sleep while the list was empty.
  changed_.notify_all();
}

size_t CompletionQueue::poll(std::span<int64_t> tags, std::chrono::microseconds max_wait) {
  const auto deadline = max_wait.count() < 0 ? Condition::Time::max() : deadline_after(max_wait);
  std::unique_lock lock(mutex_);
  while (true) {
    if (!on_streams_.empty()) {
      check_fences(lock);
    }
    if (closed_) {
      fail(Code::kClosed, "the completion queue is closed");
    }
    if (!ended_.empty() || std::chrono::steady_clock::now() >= deadline) {
      break;
    }
    const bool had_fences = !on_streams_.empty();
    changed_.wait(
        mutex_, [&] { return closed_ || !ended_.empty() || (!had_fences && !on_streams_.empty()); },
        had_fences ? std::min(deadline, deadline_after(kFenceCheck)) : deadline);
  }
  const size_t count = std::min(tags.size(), ended_.size());
  for (int64_t& tag : tags.first(count)) {
    tag = ended_.front().tag;
    ended_.pop_front();
  }
  return count;
}

void CompletionQueue::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

}  // namespace ortbind::core
