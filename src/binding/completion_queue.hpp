#pragma once

#include <chrono>
#include <list>
#include <memory>
#include <span>

#include "runtime/lock_order.hpp"

namespace ortbind::core {

class Fence;

/// The tags of work that has ended, for a thread to poll. That is how a language waits for any
/// number of runs with one thread, and with no callback from a thread of the core's.
class CompletionQueue {
  struct Entry {
    int64_t tag = 0;
    /// The tag is held back until this is passed. Null if there is nothing to wait for.
    std::shared_ptr<Fence> fence;
  };

 public:
  /// A tag that is yet to be reported. It has its memory already, so that posting cannot fail.
  class Notice {
   public:
    Notice(std::shared_ptr<CompletionQueue> queue, int64_t tag)
        : queue_(std::move(queue)), entry_{{.tag = tag}} {}

    /// Call once. `fence` may be null.
    void post(const std::shared_ptr<Fence>& fence) noexcept {
      post_without_waking(fence);
      wake_pollers();
    }
    /// The two halves of post, so that a sleeping poller finds a whole group of tags at once.
    void post_without_waking(const std::shared_ptr<Fence>& fence) noexcept;
    void wake_pollers() const noexcept { queue_->changed_.notify_all(); }

   private:
    std::shared_ptr<CompletionQueue> queue_;
    std::list<Entry> entry_;
  };

  /// Fills the start of `tags` and returns how many, or 0 after `max_wait`. Negative is for ever.
  [[nodiscard]] size_t poll(std::span<int64_t> tags, std::chrono::microseconds max_wait);
  /// Sends away those who poll, now and later.
  void close();

 private:
  void check_fences(std::unique_lock<Mutex<LockRank::kLeaf>>& lock);

  Mutex<LockRank::kLeaf> mutex_;
  Condition changed_;
  std::list<Entry> ended_;
  std::list<Entry> on_streams_;
  bool closed_ = false;
};

}  // namespace ortbind::core
