#include "serving/request_queue.hpp"

#include "runtime/alarm.hpp"
#include "runtime/error.hpp"

namespace ortbind::core {
namespace {

constexpr int64_t kUnlimited = std::numeric_limits<int64_t>::max();

}  // namespace

QueueLimits QueueLimits::with(const Options& options) const {
  return {.requests = options.integer(kRequestsKey, 1).value_or(requests),
          .bytes = options.integer(kBytesKey, 1, kUnlimited).value_or(bytes)};
}

RequestOptions RequestOptions::from(const Options& options) {
  using std::chrono::microseconds;
  return {
      .priority = options.integer(kPriorityKey, std::numeric_limits<int32_t>::min()).value_or(0),
      .timeout = microseconds(options.integer(kTimeoutKey, 0, kUnlimited).value_or(0)),
      .wait_for_room = microseconds(options.integer(kWaitKey, -1, kUnlimited).value_or(0)),
      .will_retry = options.boolean(kRetryKey).value_or(false)};
}

void RequestQueue::await_room(int64_t bytes, const RequestOptions& options) {
  if (bytes > limits_.bytes) {
    fail(Code::kInvalidArgument, "the request holds ", bytes, " bytes, but the ", owner_, "'s ",
         QueueLimits::kBytesKey, " is ", limits_.bytes);
  }
  bool has_room = waiters_.empty() && fits(bytes);
  if (!has_room && options.wait_for_room.count() != 0) {
    const auto deadline = options.wait_for_room.count() < 0 ? Condition::Time::max()
                                                            : deadline_after(options.wait_for_room);
    Waiter waiter;
    waiters_.push_back(waiter);
    has_room = room_.wait(
        mutex_, [&] { return closed_ || (&waiters_.front() == &waiter && fits(bytes)); }, deadline);
    waiters_.remove(waiter);
    room_.notify_all();
  }
  if (closed_) {
    fail(Code::kClosed, "the ", owner_, " is closed");
  }
  if (!has_room) {
    refused_ += options.will_retry ? 0 : 1;
    fail(Code::kQueueFull, "the ", owner_, "'s queue is full: it holds ", requests_, " of ",
         limits_.requests, " requests and ", bytes_, " of ", limits_.bytes, " bytes");
  }
}

void RequestQueue::reserve(const Entry& entry) noexcept {
  ++requests_;
  bytes_ += entry.bytes;
}

void RequestQueue::unreserve(const Entry& entry) noexcept {
  --requests_;
  bytes_ -= entry.bytes;
  if (!waiters_.empty()) {
    room_.notify_all();
  }
}

void RequestQueue::push(Entry& entry) noexcept {
  reserve(entry);
  prioritized_ += entry.priority != 0 ? 1 : 0;
  entries_.push_back(entry);
}

RequestQueue::Entry* RequestQueue::next() const {
  if (entries_.empty()) {
    return nullptr;
  }
  Entry* due = &entries_.front();
  if (prioritized_ > 0 && overtakes_ < kMaxOvertakes) {
    for (Entry& entry : entries_) {
      due = entry.priority > due->priority ? &entry : due;
    }
  }
  return due;
}

void RequestQueue::take(Entry& entry) noexcept {
  if (entry.priority > entries_.front().priority && overtakes_ < kMaxOvertakes) {
    ++overtakes_;
  }
  withdraw(entry);
}

bool RequestQueue::withdraw(Entry& entry) noexcept {
  if (!entry.is_linked()) {
    return false;
  }
  if (&entry == &entries_.front()) {
    overtakes_ = 0;
  }
  entries_.remove(entry);
  prioritized_ -= entry.priority != 0 ? 1 : 0;
  unreserve(entry);
  return true;
}

void RequestQueue::close() {
  closed_ = true;
  room_.notify_all();
}

void RequestQueue::describe(Pairs& pairs) const {
  pairs.emplace_back("queued_requests", text(requests_));
  pairs.emplace_back("queued_bytes", text(bytes_));
  pairs.emplace_back("refused", text(refused_));
}

}  // namespace ortbind::core
