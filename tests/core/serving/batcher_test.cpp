// What shares a batch, what each caller gets back, and the bounds of the queue.
#include <chrono>
#include <cstdint>
#include <future>
#include <vector>

#include "support/batching.hpp"

namespace ortbind::test {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(Batching, AnIdleBatcherRunsARequestAtOnce) {
  const Batcher batcher(open("linear"));
  EXPECT_EQ(batcher.output_names(), Strings{"y"});
  EXPECT_EQ(first_floats(batcher.run({{"x", rows({1, 2})}})), (Floats{7, 10}));
  EXPECT_EQ(floats(batcher.submit({{"x", rows({3, 4}, device_memory())}})), (Floats{15, 22}));
  EXPECT_EQ(batcher.statistics().batch_rows.count, 2);
  EXPECT_EQ(batcher.statistics().requests.succeeded, 2);
}

TEST(Batching, RequestsThatWaitRunTogetherAndGetTheirOwnRows) {
  const Batcher batcher = one_worker(open_gated());
  Blocker blocker(batcher, {{"x", rows({0, 0})}});
  std::vector<PendingRequest> requests;
  for (int count = 1; count <= 4; ++count) {
    const Tensor x = rows(counting(2L * count, static_cast<float>(10 * count)));
    requests.push_back(batcher.submit({{"x", x}}));
    x.write(Floats(2UL * count, -1));
  }
  EXPECT_EQ(batcher.statistics().requests.queued, 4);
  EXPECT_EQ(batcher.statistics().requests.queued_bytes, 80);
  blocker.open();
  for (int count = 1; count <= 4; ++count) {
    const Tensor y = requests[count - 1].take_outputs().at(0).as<Tensor>();
    EXPECT_EQ(y.shape(), (Shape{count, 2}));
    EXPECT_EQ(y.memory_name(), "cpu");
    EXPECT_EQ(floats(y), linear(counting(2L * count, static_cast<float>(10 * count))));
  }
  EXPECT_ERROR(requests[0].take_outputs(), Code::kInvalidState, "have been taken");
  const BatcherStatistics statistics = batcher.statistics();
  EXPECT_EQ(statistics.batch_rows.count, 2);
  EXPECT_EQ(statistics.batch_rows.max, 10);
  EXPECT_EQ(statistics.waiting_us.count, 5);
  EXPECT_EQ(statistics.running_us.count, 2);
  EXPECT_EQ(statistics.retried_batches, 0);
}

/// Submits rows of 2, 5 and 2 tokens together, and expects each to get its own back.
BatcherStatistics serve_three_lengths(const Batcher& batcher) {
  const Longs lengths = {2, 5, 2};
  Blocker blocker(batcher, {{"x", tokens(1, 1)}});
  std::vector<PendingRequest> requests;
  requests.reserve(lengths.size());
  for (int i = 0; i < 3; ++i) {
    requests.push_back(batcher.submit({{"x", tokens(1, lengths[i], static_cast<float>(i))}}));
  }
  blocker.open();
  for (int i = 0; i < 3; ++i) {
    const Tensor y = requests[i].take_outputs().at(0).as<Tensor>();
    EXPECT_EQ(y.shape(), (Shape{1, lengths[i], 2}));
    EXPECT_EQ(floats(y), linear(counting(2 * lengths[i], static_cast<float>(i))));
  }
  return batcher.statistics();
}

TEST(Batching, WithoutPaddingOnlyEqualShapesShareABatch) {
  const BatcherStatistics statistics = serve_three_lengths(one_worker(open_gated("gated_tokens")));
  EXPECT_EQ(statistics.batch_rows.count, 3);
  EXPECT_EQ(statistics.padding_share(), 0);
}

TEST(Batching, PaddedRequestsAreCutToTheirOwnLength) {
  const BatcherStatistics statistics =
      serve_three_lengths(one_worker(open_gated("gated_tokens"), {{"padding.x", "-0.5"}}));
  EXPECT_EQ(statistics.batch_rows.count, 2);
  EXPECT_EQ(statistics.tokens, 10);
  EXPECT_EQ(statistics.padded_tokens, 16);
  EXPECT_EQ(statistics.retried_batches, 0);
}

TEST(Batching, AnOutputWhoseTokenAxisIsUnknownIsNotGuessed) {
  const Session session = open_gated("gated_unnamed");
  const BatcherStatistics unknown = serve_three_lengths(one_worker(session, {{"padding.x", 0}}));
  EXPECT_THAT(unknown.unpadded_because, HasSubstr("token_axis"));
  EXPECT_EQ(unknown.padding_share(), 0);
  const BatcherStatistics named =
      serve_three_lengths(one_worker(session, {{"padding.x", 0}, {"token_axis.y", 1}}));
  EXPECT_THAT(named.unpadded_because, IsEmpty());
  EXPECT_EQ(named.batch_rows.max, 3);
}

TEST(Batching, TheBatchNeedNotBeTheFirstAxis) {
  const Batcher batcher = one_worker(open_gated("gated_tokens_first"), {{"padding.x", 0}});
  Blocker blocker(batcher, {{"x", tokens(1, 1)}});
  const PendingRequest three_by_two = batcher.submit({{"x", tokens(3, 2)}});
  const PendingRequest two_by_three = batcher.submit({{"x", tokens(2, 3, 50)}});
  blocker.open();
  EXPECT_EQ(floats(three_by_two), linear(counting(12)));
  EXPECT_EQ(floats(two_by_three), linear(counting(12, 50)));
  EXPECT_EQ(batcher.statistics().batch_rows.max, 5);
  EXPECT_EQ(batcher.statistics().retried_batches, 0);
}

TEST(Batching, AnInputWithNoBatchAxisIsSharedOnlyWhereItIsEqual) {
  const Batcher batcher = one_worker(open_gated("gated_product"));
  const auto submit = [&](float first, float scale) {
    return batcher.submit({{"x", rows({first, 1})}, {"w", rows({scale, 0, 0, scale})}});
  };
  Blocker blocker(batcher, {{"x", rows({0, 0})}, {"w", rows({0, 0, 0, 0})}});
  const PendingRequest doubled = submit(3, 2);
  const PendingRequest tripled = submit(4, 3);
  const PendingRequest doubled_too = submit(5, 2);
  blocker.open();
  EXPECT_EQ(floats(doubled), (Floats{6, 2}));
  EXPECT_EQ(floats(tripled), (Floats{12, 3}));
  EXPECT_EQ(floats(doubled_too), (Floats{10, 2}));
  EXPECT_EQ(batcher.statistics().batch_rows.count, 3);
  EXPECT_EQ(batcher.statistics().retried_batches, 0);
}

TEST(Batching, ARequestOverTheLimitsRunsAlone) {
  const Batcher batcher = one_worker(open_gated(), {{"max_batch_rows", 2}});
  Blocker blocker(batcher, {{"x", rows({0, 0})}});
  const PendingRequest large = batcher.submit({{"x", rows(counting(10))}});
  const PendingRequest small = batcher.submit({{"x", rows({1, 2})}});
  blocker.open();
  EXPECT_EQ(floats(large), linear(counting(10)));
  EXPECT_EQ(floats(small), (Floats{7, 10}));
  EXPECT_EQ(batcher.statistics().batch_rows.max, 5);
}

TEST(Batching, NoBatchHasMoreThanMaxBatchTokens) {
  const Batcher batcher(open("linear_tokens"),
                        {{"max_batch_tokens", 6}, {"adaptive", false}, {"concurrent_runs", 1}});
  batcher.pause();
  std::vector<PendingRequest> requests;
  requests.reserve(5);
  for (int i = 0; i < 5; ++i) {
    requests.push_back(batcher.submit({{"x", Tensor::of(counting(6), {1, 3, 2})}}));
  }
  batcher.resume();
  for (const PendingRequest& request : requests) {
    EXPECT_EQ(floats(request), linear(counting(6)));
  }
  EXPECT_EQ(batcher.statistics().batch_rows.max, 2);
  EXPECT_EQ(batcher.statistics().batch_rows.count, 3);
}

TEST(Batching, ADelayEndsWhenTheBatchIsFullOrTheTimeIsUp) {
  const Session session = open("linear");
  const Batcher patient(session, {{"max_delay_us", 3'000'000'000}, {"max_batch_rows", 2}});
  const PendingRequest first = patient.submit({{"x", rows({1, 2})}});
  EXPECT_EQ(first_floats(patient.run({{"x", rows({3, 4})}})), (Floats{15, 22}));
  EXPECT_EQ(floats(first), (Floats{7, 10}));
  EXPECT_EQ(patient.statistics().batch_rows.count, 1);

  const Batcher brief(session, {{"max_delay_us", 20'000}});
  EXPECT_EQ(first_floats(brief.run({{"x", rows({1, 2})}})), (Floats{7, 10}));
  EXPECT_GE(brief.statistics().waiting_us.max, 20'000);
}

TEST(Batching, AHigherPriorityGoesFirst) {
  const Batcher batcher = one_worker(open_gated(), {{"max_batch_rows", 1}});
  const CompletionQueue ended = CompletionQueue::create();
  Blocker blocker(batcher, {{"x", rows({0, 0})}});
  for (const int priority : {0, 7, -1, 3}) {
    batcher.submit({{"x", rows({1, 2})}}, {{"priority", priority}}).notify(ended, priority);
  }
  blocker.open();
  EXPECT_EQ((Longs{ended.poll(), ended.poll(), ended.poll(), ended.poll()}), (Longs{7, 3, 0, -1}));
}

TEST(Batching, WarmingUpTimesSomeSizesAndIsLeftOutOfTheStatistics) {
  const Batcher batcher(open("linear"), {{"max_batch_rows", 8}});
  EXPECT_EQ(batcher.statistics().best_batch_tokens, 0);
  EXPECT_ERROR(batcher.warm_up({{"x", tokens(1, 1)}}), Code::kShapeMismatch, "'x'");
  batcher.warm_up({{"x", rows({1, 2})}});
  EXPECT_THAT(batcher.statistics().best_batch_tokens, ::testing::AnyOf(1, 2, 4, 8));
  EXPECT_EQ(batcher.statistics().requests.accepted, 0);
  EXPECT_EQ(batcher.statistics().batch_rows.count, 0);
}

TEST(Batching, AHeldResultKeepsOnlyItsOwnBytes) {
  const Session session = open_gated();
  const std::int64_t before = runtime::live_bytes();
  std::vector<Value> held;
  {
    const Batcher batcher = one_worker(session);
    Blocker blocker(batcher, {{"x", rows({0, 0})}});
    const PendingRequest small = batcher.submit({{"x", rows({1, 2})}});
    const PendingRequest large = batcher.submit({{"x", rows(counting(400))}});
    blocker.open();
    held = small.take_outputs();
    EXPECT_EQ(batcher.statistics().batch_rows.max, 201);
  }
  EXPECT_EQ(runtime::live_bytes() - before, 8);
  EXPECT_EQ(first_floats(held), (Floats{7, 10}));
}

TEST(Batching, CallersGetOnlyTheChosenOutputs) {
  const Batcher batcher(open("measure"), {{"output", "y"}});
  EXPECT_EQ(batcher.output_names(), Strings{"y"});
  EXPECT_THAT(batcher.statistics().unbatched_because, IsEmpty());
  EXPECT_EQ(batcher.run({{"x", rows({1, 2})}}).size(), 1);
}

TEST(Batching, AModelThatCannotBeCutIntoRowsIsStillServed) {
  for (const char* model : {"linear_fixed", "measure"}) {
    const Batcher batcher(open(model));
    EXPECT_THAT(batcher.statistics().unbatched_because, HasSubstr("batch_axis")) << model;
    EXPECT_EQ(first_floats(batcher.run({{"x", rows({1, 2})}})), (Floats{7, 10})) << model;
  }
}

TEST(Batching, BadOptionsAreRefusedWithTheirCause) {
  const Session session = open("linear_tokens");
  EXPECT_ERROR(Batcher(session, {{"padding.z", 0}}), Code::kUnknownName, "'z'", "x");
  EXPECT_ERROR(Batcher(session, {{"padding.x", "zero"}}), Code::kTypeMismatch, "'x'", "zero");
  EXPECT_ERROR(Batcher(session, {{"batch_axis.x", 2}}), Code::kInvalidArgument, "free axis");
  EXPECT_ERROR(Batcher(session, {{"token_axis.z", 0}}), Code::kUnknownName, "token_axis.z");
  EXPECT_ERROR(Batcher(session, {{"output", "z"}}), Code::kUnknownName, "'z'");
  EXPECT_ERROR(Batcher(session, {{"max_batch_rows", 0}}), Code::kInvalidArgument, "max_batch_rows");
  EXPECT_ERROR(Batcher(session, {{"max_rows", 1}}), Code::kInvalidArgument, "max_rows");
  const Session other = open("linear");
  EXPECT_ERROR(Batcher({std::cref(session), std::cref(other)}), Code::kInvalidArgument,
               "one model");
}

TEST(BoundedQueue, ARequestPastTheBoundOnRequestsIsRefused) {
  const Batcher batcher = one_worker(open_gated(), {{"max_queued_requests", 2}});
  const Tensor x = rows({1, 2});
  Blocker blocker(batcher, {{"x", x}});
  const PendingRequest first = batcher.submit({{"x", x}});
  const PendingRequest second = batcher.submit({{"x", x}});
  EXPECT_ERROR(batcher.submit({{"x", x}}), Code::kQueueFull, "2 of 2 requests");
  EXPECT_ERROR(batcher.submit({{"x", x}}, {{"wait_for_room_us", 1000}}), Code::kQueueFull);
  second.cancel();
  const PendingRequest third = batcher.submit({{"x", x}});
  blocker.open();
  EXPECT_EQ(floats(third), (Floats{7, 10}));
  EXPECT_EQ(batcher.statistics().requests.refused, 2);
}

TEST(BoundedQueue, ARequestPastTheBoundOnBytesIsRefusedOrWaits) {
  const Batcher batcher = one_worker(open_gated(), {{"max_queued_bytes", 20}});
  std::future<Floats> waiter;
  Blocker blocker(batcher, {{"x", rows({1, 2})}});
  EXPECT_ERROR(batcher.submit({{"x", rows(counting(6))}}), Code::kInvalidArgument, "24 bytes");
  const PendingRequest first = batcher.submit({{"x", rows(counting(4))}});
  EXPECT_ERROR(batcher.submit({{"x", rows({1, 2})}}), Code::kQueueFull, "16 of 20 bytes");
  waiter = std::async(std::launch::async, [&] {
    return first_floats(batcher.run({{"x", rows({1, 2})}}, {{"wait_for_room_us", -1}}));
  });
  EXPECT_EQ(waiter.wait_for(20ms), std::future_status::timeout);
  blocker.open();
  EXPECT_EQ(waiter.get(), (Floats{7, 10}));
}

TEST(BoundedQueue, ClosingCancelsThoseThatWaitAndFinishesThoseThatRun) {
  const Batcher batcher = one_worker(open_gated());
  std::future<void> closing;
  Blocker blocker(batcher, {{"x", rows({1, 2})}});
  const PendingRequest waiting = batcher.submit({{"x", rows({3, 4})}});
  closing = std::async(std::launch::async, [&] { batcher.close(); });
  EXPECT_ERROR(waiting.take_outputs(), Code::kCancelled, "batcher was closed");
  EXPECT_ERROR(batcher.submit({{"x", rows({3, 4})}}), Code::kClosed);
  EXPECT_EQ(closing.wait_for(0s), std::future_status::timeout);
  blocker.open();
  closing.get();
  EXPECT_EQ(floats(blocker.request()), (Floats{7, 10}));
}

}  // namespace
}  // namespace ortbind::test
