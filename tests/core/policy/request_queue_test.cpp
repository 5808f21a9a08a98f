#include "serving/request_queue.hpp"

#include <gtest/gtest.h>

#include <deque>
#include <future>

#include "runtime/error.hpp"

namespace ortbind::core {
namespace {

class RequestQueueTest : public testing::Test {
 protected:
  RequestQueue::Entry& add(int64_t bytes, int64_t priority = 0, RequestOptions options = {}) {
    const std::scoped_lock lock(mutex);
    queue.await_room(bytes, options);
    RequestQueue::Entry& entry = entries.emplace_back();
    entry.bytes = bytes;
    entry.priority = priority;
    queue.push(entry);
    return entry;
  }

  std::optional<Code> refusal(int64_t bytes, RequestOptions options = {}) {
    try {
      add(bytes, 0, options);
      return std::nullopt;
    } catch (const Error& error) {
      return error.code();
    }
  }

  /// Returns once that caller is waiting, which shows in that even an empty request is refused.
  std::future<std::optional<Code>> start_waiting(int64_t bytes) {
    auto waiter = std::async(std::launch::async, [this, bytes] {
      return refusal(bytes, {.wait_for_room = std::chrono::microseconds(-1)});
    });
    try {
      while (true) {
        std::this_thread::yield();
        const std::scoped_lock lock(mutex);
        queue.await_room(0, {.will_retry = true});
      }
    } catch (const Error&) {
      return waiter;
    }
  }

  RequestQueue::Entry* take_next() {
    const std::scoped_lock lock(mutex);
    RequestQueue::Entry* entry = queue.next();
    queue.take(*entry);
    return entry;
  }

  [[nodiscard]] std::optional<std::string> statistic(const char* name) const {
    Pairs pairs;
    queue.describe(pairs);
    return Options(pairs).string(name);
  }

  ServingMutex mutex;
  RequestQueue queue{"batcher", {.requests = 4, .bytes = 100}, mutex};
  std::deque<RequestQueue::Entry> entries;
};

TEST_F(RequestQueueTest, RefusesPastEitherBoundAndCountsThat) {
  add(60);
  EXPECT_EQ(refusal(41), Code::kQueueFull);
  add(40);
  add(0);
  add(0);
  EXPECT_EQ(refusal(0), Code::kQueueFull);
  EXPECT_EQ(refusal(0, {.wait_for_room = std::chrono::microseconds(1)}), Code::kQueueFull);
  EXPECT_EQ(refusal(0, {.will_retry = true}), Code::kQueueFull);
  EXPECT_EQ(statistic("refused"), "3");
  EXPECT_EQ(statistic("queued_requests"), "4");
  EXPECT_EQ(statistic("queued_bytes"), "100");
}

TEST_F(RequestQueueTest, RequestThatCouldNeverFitDoesNotWait) {
  EXPECT_EQ(refusal(101, {.wait_for_room = std::chrono::microseconds(-1)}), Code::kInvalidArgument);
}

TEST_F(RequestQueueTest, WithdrawnRequestFreesItsRoomOnce) {
  RequestQueue::Entry& first = add(70);
  RequestQueue::Entry& second = add(30);
  EXPECT_TRUE(queue.withdraw(first));
  EXPECT_FALSE(queue.withdraw(first));
  EXPECT_EQ(statistic("queued_bytes"), "30");
  EXPECT_EQ(queue.next(), &second);
}

TEST_F(RequestQueueTest, HigherPriorityGoesFirstAndEqualOnesInOrder) {
  const auto* low = &add(1, -1);
  const auto* usual = &add(1, 0);
  const auto* high = &add(1, 5);
  const auto* later_high = &add(1, 5);
  for (const auto* expected : {high, later_high, usual, low}) {
    EXPECT_EQ(take_next(), expected);
  }
  EXPECT_EQ(queue.next(), nullptr);
}

TEST_F(RequestQueueTest, EndlessHigherPrioritiesStarveNoRequest) {
  for (const auto* low : {&add(1), &add(1)}) {
    for (int i = 0; i < RequestQueue::kMaxOvertakes; ++i) {
      const auto* urgent = &add(1, 9);
      EXPECT_EQ(take_next(), urgent);
    }
    RequestQueue::Entry& urgent = add(1, 9);
    EXPECT_EQ(take_next(), low);
    queue.withdraw(urgent);
  }
}

TEST_F(RequestQueueTest, SmallRequestsDoNotTakeTheRoomThatALargeOneWaitsFor) {
  add(30);
  add(30);
  auto large = start_waiting(90);
  take_next();
  EXPECT_EQ(refusal(1), Code::kQueueFull);
  take_next();
  EXPECT_EQ(large.get(), std::nullopt);
  EXPECT_EQ(statistic("queued_bytes"), "90");
}

TEST_F(RequestQueueTest, ClosingSendsAwayThoseWhoWaitAndThoseWhoCome) {
  add(50);
  auto waiter = start_waiting(60);
  {
    const std::scoped_lock lock(mutex);
    queue.close();
  }
  EXPECT_EQ(waiter.get(), Code::kClosed);
  EXPECT_EQ(refusal(1), Code::kClosed);
}

}  // namespace
}  // namespace ortbind::core
