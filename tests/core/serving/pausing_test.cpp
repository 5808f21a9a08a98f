// A paused batcher, and the log of batches.
#include "support/batching.hpp"

namespace ortbind::test {
namespace {

detail::Pairs take_log(const Batcher& batcher, bool keep_logging) {
  return detail::get_pairs(ortbind_batcher_take_log, batcher.handle(), keep_logging ? 1 : 0);
}

Strings values_of(const detail::Pairs& log, std::string_view key) {
  Strings values;
  for (const auto& [name, value] : log) {
    if (name == key) {
      values.push_back(value);
    }
  }
  return values;
}

TEST(PausedBatcher, RunsNothingUntilItResumesAndThenPlansFromAllItsRequests) {
  const Batcher batcher = one_worker(open("linear"), {{"max_batch_rows", 2}});
  batcher.pause();
  batcher.pause();
  EXPECT_ERROR(batcher.run({{"x", rows({0, 0})}}, {{"timeout_us", 20'000}}), Code::kTimedOut, "");
  std::vector<PendingRequest> requests;
  for (const float first : {1.0F, 2.0F, 3.0F}) {
    requests.push_back(batcher.submit({{"x", rows({first, 0})}}));
  }
  EXPECT_EQ(batcher.statistics().requests.queued, 3);
  batcher.resume();
  EXPECT_EQ(floats(requests[0]), (Floats{1, 2}));
  EXPECT_EQ(floats(requests[1]), (Floats{2, 4}));
  EXPECT_EQ(floats(requests[2]), (Floats{3, 6}));
  EXPECT_EQ(batcher.statistics().batch_rows.count, 2);
}

TEST(PausedBatcher, EndsItsRequestsWhenItCloses) {
  Batcher batcher(open("linear"));
  batcher.pause();
  const PendingRequest request = batcher.submit({{"x", rows({1, 0})}});
  batcher.close();
  EXPECT_ERROR(request.take_outputs(), Code::kCancelled, "closed");
}

TEST(BatchLog, HoldsEachBatchOnceAndOnlyWhileItIsWanted) {
  const Batcher batcher = one_worker(open("linear"));
  const auto run = [&](const Floats& x) { std::ignore = batcher.run({{"x", rows(x)}}); };
  run({1, 2});
  EXPECT_TRUE(take_log(batcher, true).empty());
  batcher.warm_up({{"x", rows({1, 2})}});
  run({1, 2, 3, 4});
  run({1, 2});
  EXPECT_EQ(values_of(take_log(batcher, true), "rows"), (Strings{"2", "1"}));
  EXPECT_TRUE(take_log(batcher, false).empty());
  run({1, 2});
  EXPECT_TRUE(take_log(batcher, false).empty());
}

}  // namespace
}  // namespace ortbind::test
