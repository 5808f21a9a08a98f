// The waiting requests of a batcher or a generator. It knows no tensors and reads no clock.
#pragma once

#include <chrono>
#include <string>

#include "runtime/intrusive_list.hpp"
#include "runtime/lock_order.hpp"
#include "runtime/options.hpp"

namespace ortbind::core {

using ServingMutex = Mutex<LockRank::kServing>;

struct QueueLimits {
  static constexpr std::string_view kRequestsKey = "max_queued_requests";
  static constexpr std::string_view kBytesKey = "max_queued_bytes";

  int64_t requests = 4096;
  int64_t bytes = int64_t{256} << 20U;

  /// These limits, with those that the options set in their place.
  [[nodiscard]] QueueLimits with(const Options& options) const;
};

/// What a caller says about one request, whatever it asks for.
struct RequestOptions {
  static constexpr std::string_view kPriorityKey = "priority";
  static constexpr std::string_view kTimeoutKey = "timeout_us";
  static constexpr std::string_view kWaitKey = "wait_for_room_us";
  static constexpr std::string_view kRetryKey = "will_retry";

  /// Higher goes first.
  int64_t priority = 0;
  /// From when it is accepted, for its Completion. Zero is none.
  std::chrono::microseconds timeout{0};
  /// How long the caller waits if the queue is full. -1 is for ever.
  std::chrono::microseconds wait_for_room{0};
  /// A refusal is not counted. A language whose threads must stay interruptible waits in slices.
  bool will_retry = false;

  static RequestOptions from(const Options& options);
};

/// Bounded in requests and in bytes. It does not own its entries. Every call needs the lock.
class RequestQueue {
 public:
  /// The oldest request is overtaken at most this often by those of higher priority.
  static constexpr int kMaxOvertakes = 8;

  struct Entry : ListNode<RequestQueue> {
    /// These two stay as they are while it is queued.
    int64_t bytes = 0;
    int64_t priority = 0;
  };

  /// `owner` is "batcher" or "generator", for messages.
  RequestQueue(std::string owner, QueueLimits limits, ServingMutex& mutex)
      : owner_(std::move(owner)), limits_(limits), mutex_(mutex) {}

  /// Returns once a request of this size may be added, which the caller does before it unlocks.
  /// Callers that wait do so with the lock released, and are served in order. Throws kQueueFull,
  /// kClosed, or kInvalidArgument for a request that could never fit.
  void await_room(int64_t bytes, const RequestOptions& options);
  /// Counts a request against the limits, and lets it wait for its turn.
  void push(Entry& entry) noexcept;
  /// The request that is due, which stays queued; null if there is none.
  [[nodiscard]] Entry* next() const;
  /// Removes a request that is about to run, whether or not it was due.
  void take(Entry& entry) noexcept;
  /// Removes a request that has been cancelled or has expired. False if it was not queued.
  bool withdraw(Entry& entry) noexcept;

  /// For a request that is accepted but cannot run yet, such as a later chunk of a stream: it
  /// counts against the limits from reserve to unreserve, without being in the queue.
  void reserve(const Entry& entry) noexcept;
  void unreserve(const Entry& entry) noexcept;

  /// Refuses all callers from now on, and those that wait. The owner ends what is queued.
  void close();
  [[nodiscard]] bool is_closed() const { return closed_; }

  /// Oldest first.
  [[nodiscard]] const IntrusiveList<Entry, RequestQueue>& entries() const { return entries_; }
  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] const QueueLimits& limits() const { return limits_; }
  /// Adds queued_requests, queued_bytes and refused.
  void describe(Pairs& pairs) const;

 private:
  struct Waiter : ListNode<> {};

  [[nodiscard]] bool fits(int64_t bytes) const {
    return requests_ < limits_.requests && bytes <= limits_.bytes - bytes_;
  }

  std::string owner_;
  QueueLimits limits_;
  ServingMutex& mutex_;
  Condition room_;
  IntrusiveList<Entry, RequestQueue> entries_;
  IntrusiveList<Waiter> waiters_;
  int64_t requests_ = 0;
  int64_t bytes_ = 0;
  int64_t refused_ = 0;
  /// How many entries have a priority other than 0. Without any, next need not search.
  int64_t prioritized_ = 0;
  int overtakes_ = 0;
  bool closed_ = false;
};

}  // namespace ortbind::core
