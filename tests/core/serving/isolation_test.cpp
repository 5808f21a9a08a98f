// A request gets what it would get alone, whatever the other callers and the model do.
#include <string>
#include <utility>
#include <vector>

#include "support/batching.hpp"

namespace ortbind::test {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(Isolation, ABadRequestIsRefusedBeforeItIsQueued) {
  const Batcher batcher(open("linear"));
  const Tensor x = rows({1, 2});
  EXPECT_ERROR(batcher.submit({{"x", Tensor::of(Longs{1, 2}, {1, 2})}}), Code::kTypeMismatch,
               "'x'");
  EXPECT_ERROR(batcher.submit({{"x", Tensor::of(counting(3), {1, 3})}}), Code::kShapeMismatch);
  EXPECT_ERROR(batcher.submit({{"z", x}}), Code::kUnknownName, "'z'");
  EXPECT_ERROR(batcher.submit({}), Code::kInvalidState, "'x'", "missing");
  EXPECT_ERROR(batcher.submit({{"x", x}, {"x", x}}), Code::kInvalidArgument, "twice");
  EXPECT_ERROR(batcher.submit({{"x", x}}, {{"deadline", 1}}), Code::kInvalidArgument, "deadline");
  EXPECT_EQ(batcher.statistics().requests.accepted, 0);
  EXPECT_EQ(batcher.statistics().requests.queued, 0);
}

TEST(Isolation, OnlyTheGuiltyRequestOfAFailedBatchFails) {
  const Batcher batcher = one_worker(open_gated());
  Blocker blocker(batcher, {{"x", rows({0, 0})}});
  const PendingRequest before = batcher.submit({{"x", rows({1, 2})}});
  const PendingRequest guilty = batcher.submit({{"x", rows({Gate::poison(), 0})}});
  const PendingRequest after = batcher.submit({{"x", rows({3, 4})}});
  blocker.open();
  EXPECT_EQ(floats(before), (Floats{7, 10}));
  EXPECT_ERROR(guilty.take_outputs(), Code::kFailed, "poison");
  EXPECT_EQ(floats(after), (Floats{15, 22}));
  EXPECT_EQ(batcher.statistics().retried_batches, 1);
  EXPECT_EQ(batcher.statistics().requests.failed, 1);
  EXPECT_THAT(batcher.statistics().unbatched_because, IsEmpty());
}

TEST(Isolation, CancelledAndExpiredRequestsLeaveTheQueueAndCostNoRun) {
  const Batcher batcher = one_worker(open_gated());
  Blocker blocker(batcher, {{"x", rows({0, 0})}});
  const PendingRequest cancelled = batcher.submit({{"x", rows({1, 2})}});
  const PendingRequest expired = batcher.submit({{"x", rows({1, 2})}}, {{"timeout_us", 1000}});
  cancelled.cancel();
  EXPECT_ERROR(cancelled.wait(), Code::kCancelled);
  EXPECT_ERROR(expired.wait(), Code::kTimedOut);
  EXPECT_EQ(batcher.statistics().requests.queued, 0);
  blocker.open();
  EXPECT_EQ(first_floats(batcher.run({{"x", rows({1, 2})}})), (Floats{7, 10}));
  const BatcherStatistics statistics = batcher.statistics();
  EXPECT_EQ(statistics.batch_rows.sum, 2);
  EXPECT_EQ(statistics.requests.cancelled, 1);
  EXPECT_EQ(statistics.requests.timed_out, 1);
}

TEST(Isolation, CancellingARunningRequestStopsNoOther) {
  const Batcher batcher =
      one_worker(open_gated(), {{"max_delay_us", 3'000'000'000}, {"max_batch_rows", 2}});
  Gate gate;
  const PendingRequest cancelled = batcher.submit({{"x", rows({1, 2})}});
  const PendingRequest neighbour = batcher.submit({{"x", rows({3, 4})}});
  gate.await();
  cancelled.cancel();
  gate.open();
  EXPECT_ERROR(cancelled.wait(), Code::kCancelled);
  EXPECT_EQ(floats(neighbour), (Floats{15, 22}));
  EXPECT_EQ(batcher.statistics().retried_batches, 0);
}

TEST(Isolation, StoppingARequestThatRunsAloneDoesNotStopTheNext) {
  const Batcher batcher = one_worker(open_gated());
  Blocker blocker(batcher, {{"x", rows({0, 0})}});
  const PendingRequest next = batcher.submit({{"x", rows({1, 2})}});
  blocker.request().cancel();
  blocker.open();
  EXPECT_ERROR(blocker.request().wait(), Code::kCancelled);
  EXPECT_EQ(floats(next), (Floats{7, 10}));
}

TEST(Isolation, AnEmptyRequestGetsAnEmptyResult) {
  const Batcher batcher = one_worker(open_gated());
  Blocker blocker(batcher, {{"x", rows({0, 0})}});
  const PendingRequest empty = batcher.submit({{"x", rows({})}});
  const PendingRequest other = batcher.submit({{"x", rows({1, 2})}});
  blocker.open();
  EXPECT_EQ(empty.take_outputs().at(0).as<Tensor>().shape(), (Shape{0, 2}));
  EXPECT_EQ(floats(other), (Floats{7, 10}));
}

PendingRequest submit_ids(const Batcher& batcher, const Longs& ids) {
  const Shape shape = {1, std::ssize(ids)};
  return batcher.submit(
      {{"ids", Tensor::of(ids, shape)}, {"mask", Tensor::of(Floats(ids.size(), 1), shape)}});
}

Floats total_of(const PendingRequest& request) {
  return floats(request.take_outputs().at(1).as<Tensor>());
}

/// Serves the ids {1, 2} and {3, 4, 5} together, whose totals are known.
BatcherStatistics serve_two_sentences(const Options& options) {
  const Batcher batcher = one_worker(open_gated("gated_embedding"), options);
  Gate gate;
  const PendingRequest blocker = submit_ids(batcher, {0});
  gate.await();
  const PendingRequest shorter = submit_ids(batcher, {1, 2});
  const PendingRequest longer = submit_ids(batcher, {3, 4, 5});
  gate.open();
  EXPECT_EQ(total_of(shorter), (Floats{3, 30}));
  EXPECT_EQ(total_of(longer), (Floats{12, 120}));
  return batcher.statistics();
}

TEST(IsolationWithKernels, PaddingThatIsMaskedIsUsed) {
  const BatcherStatistics statistics =
      serve_two_sentences({{"padding.ids", 7}, {"padding.mask", 0}});
  EXPECT_EQ(statistics.batch_rows.max, 2);
  EXPECT_EQ(statistics.retried_batches, 0);
  EXPECT_THAT(statistics.unpadded_because, IsEmpty());
}

TEST(IsolationWithKernels, PaddingThatIsNotMaskedIsFoundOut) {
  const BatcherStatistics statistics =
      serve_two_sentences({{"padding.ids", 7}, {"padding.mask", 1}});
  EXPECT_THAT(statistics.unpadded_because, HasSubstr("output 'total'"));
  EXPECT_THAT(statistics.unbatched_because, IsEmpty());
}

TEST(IsolationWithKernels, AnInputWithTokensButNoPaddingIsNamed) {
  EXPECT_THAT(serve_two_sentences({{"padding.ids", 0}}).unpadded_because, HasSubstr("'mask'"));
}

TEST(IsolationWithKernels, ABatchWithLittlePaddingDoesNotVouchForOneWithMuch) {
  const Batcher batcher = one_worker(open_gated("gated_mean"), {{"padding.x", 0}});
  const auto mean_of_ones_beside = [&](std::int64_t length, std::int64_t other_length) {
    const auto ones = [](std::int64_t count) {
      return Tensor::of(Floats(static_cast<std::size_t>(2 * count), 1), {1, count, 2});
    };
    Blocker blocker(batcher, {{"x", ones(1)}});
    const PendingRequest mine = batcher.submit({{"x", ones(length)}});
    const PendingRequest other = batcher.submit({{"x", ones(other_length)}});
    blocker.open();
    other.wait();
    return floats(mine).at(0);
  };
  EXPECT_NEAR(mean_of_ones_beside(49'999, 50'000), 1, 1e-4);
  EXPECT_THAT(batcher.statistics().unpadded_because, IsEmpty());
  EXPECT_EQ(mean_of_ones_beside(2, 4), 1);
  EXPECT_THAT(batcher.statistics().unpadded_because, HasSubstr("does not mask"));
}

TEST(IsolationOnCpu, AnIdOutOfRangeFailsOnlyItsOwnRequest) {
  const Batcher batcher = one_worker(open_gated("gated_embedding"));
  Gate gate;
  const PendingRequest blocker = submit_ids(batcher, {0});
  gate.await();
  const PendingRequest guilty = submit_ids(batcher, {1, 99});
  const PendingRequest innocent = submit_ids(batcher, {1, 2});
  EXPECT_ERROR(batcher.submit({{"ids", Tensor::of(Longs{1, 2}, {2, 1})},
                               {"mask", Tensor::of(Floats{1}, {1, 1})}}),
               Code::kShapeMismatch, "2 rows", "'mask' has 1");
  gate.open();
  EXPECT_THAT(error_of([&] { guilty.wait(); }).value().what(), HasSubstr("99"));
  EXPECT_EQ(total_of(innocent), (Floats{3, 30}));
}

TEST(IsolationWithKernels, TheGraphShowsOperatorsThatMixRows) {
  for (const auto& [model, op] :
       {std::pair{"centred", "ReduceMean"}, std::pair{"requantized", "DynamicQuantizeLinear"},
        std::pair{"clamped", "ReduceMax"}, std::pair{"picked", "Gather"}}) {
    const Session session = open(model);
    EXPECT_THAT(Batcher(session).statistics().unbatched_because, HasSubstr(op));
    const Batcher opted_in(session, {{"allow_dependent_rows", true}});
    EXPECT_THAT(opted_in.statistics().unbatched_because, IsEmpty());
  }
}

TEST(IsolationWithKernels, AnOutputWhoseSizeDependsOnTheDataIsNotTakenForRows) {
  EXPECT_THAT(Batcher(open("detections")).statistics().unbatched_because, HasSubstr("output 'y'"));
}

TEST(IsolationWithKernels, AModelWithNothingToMaskWithIsNotPadded) {
  const Batcher batcher(open("max_pooled"), {{"padding.x", 0}});
  EXPECT_THAT(batcher.statistics().unpadded_because, HasSubstr("ReduceMax"));
}

/// The first output for the row `mine`, in a batch with `other`, of the model "gated_switch".
Tensor switched(const Batcher& batcher, const Floats& mine, const Floats& other, float share) {
  const Tensor shared = Tensor::scalar(share);
  Blocker blocker(batcher, {{"x", rows({0, 0})}, {"share", shared}});
  const PendingRequest first = batcher.submit({{"x", rows(mine)}, {"share", shared}});
  const PendingRequest second = batcher.submit({{"x", rows(other)}, {"share", shared}});
  blocker.open();
  second.wait();
  return first.take_outputs().at(0).as<Tensor>();
}

TEST(IsolationWithKernels, OneValueOfASharedInputDoesNotVouchForAnother) {
  const Batcher batcher = one_worker(open_gated("gated_switch"), {{"output", "rest"}});
  EXPECT_EQ(floats(switched(batcher, {1, 2}, {3, 6}, 0)), (Floats{1, 2}));
  EXPECT_THAT(batcher.statistics().unbatched_because, IsEmpty());
  EXPECT_EQ(floats(switched(batcher, {1, 2}, {3, 6}, 1)), (Floats{0, 0}));
}

TEST(IsolationWithKernels, AHugeValueDoesNotHideTheErrorOfASmallOne) {
  const Batcher batcher = one_worker(open_gated("gated_switch"), {{"output", "rest"}});
  EXPECT_EQ(floats(switched(batcher, {-1e9, 2}, {-1e9, 6}, 0.5)), (Floats{-5e8, 1}));
}

TEST(IsolationWithKernels, LabelsThatAgreeOnceDoNotEndTheCheck) {
  const Batcher batcher = one_worker(open_gated("gated_switch"), {{"output", "top"}});
  EXPECT_EQ(switched(batcher, {1, 2}, {1, 3}, 0.5).to_vector<std::int64_t>(), Longs{1});
  EXPECT_THAT(batcher.statistics().unbatched_because, IsEmpty());
  EXPECT_EQ(switched(batcher, {1, 2}, {1, 90}, 0.5).to_vector<std::int64_t>(), Longs{1});
}

/// What the row (1, 2) gets from the model that centres its rows, when (3, 6) waits beside it.
Floats centred_beside_another(const Batcher& batcher) {
  Blocker blocker(batcher, {{"x", rows({0, 0})}});
  const PendingRequest mine = batcher.submit({{"x", rows({1, 2})}});
  const PendingRequest other = batcher.submit({{"x", rows({3, 6})}});
  blocker.open();
  other.wait();
  return floats(mine);
}

TEST(IsolationWithKernels, AFirstBatchShowsWhatTheGraphHides) {
  const Batcher batcher = one_worker(open_gated("gated_centred"));
  ASSERT_THAT(batcher.statistics().unbatched_because, IsEmpty());
  {
    // Copies of one request agree with it alone, so they must not count as the check.
    Blocker blocker(batcher, {{"x", rows({0, 0})}});
    const PendingRequest one = batcher.submit({{"x", rows({5, 5})}});
    const PendingRequest same = batcher.submit({{"x", rows({5, 5})}});
    blocker.open();
    same.wait();
  }
  ::testing::internal::CaptureStderr();
  EXPECT_EQ(centred_beside_another(batcher), (Floats{0, 0}));
  EXPECT_THAT(::testing::internal::GetCapturedStderr(), HasSubstr("runs each request alone"));
  EXPECT_THAT(batcher.statistics().unbatched_because, HasSubstr("rows affect each other"));
  EXPECT_EQ(centred_beside_another(batcher), (Floats{0, 0}));
  EXPECT_EQ(batcher.statistics().retried_batches, 1);
}

TEST(IsolationWithKernels, AUserCanOptIntoRowsThatAffectEachOther) {
  const Batcher batcher = one_worker(open_gated("gated_centred"), {{"allow_dependent_rows", true}});
  EXPECT_EQ(centred_beside_another(batcher), (Floats{-1, -2}));
}

}  // namespace
}  // namespace ortbind::test
