// A reduced output is served by a batcher like any other, unless padding or other rows change it.
#include "support/batching.hpp"

#include <array>

#include "state/decoding.hpp"

namespace ortbind::test {
namespace {

// No mean of zeros, so that padding which was counted would show.
const Options kPadding = {{"padding.x", 100}, {"token_axis.x", 1}, {"padding.attention_mask", 0}};

/// Serves three requests that arrive together, with rows of 3, 1 and 2 tokens.
std::vector<Floats> serve(const Batcher& batcher) {
  const auto submit = [&](std::int64_t rows, std::int64_t length, const Longs& mask) {
    return batcher.submit(
        {{"x", tokens(rows, length)}, {"attention_mask", Tensor::of(mask, {rows, length})}});
  };
  batcher.pause();
  const std::array requests = {submit(1, 3, {1, 1, 1}), submit(1, 1, {1}),
                               submit(2, 2, {1, 1, 0, 1})};
  batcher.resume();
  return {floats(requests[0]), floats(requests[1]), floats(requests[2])};
}

TEST(BatchedReductionsWithKernels, PaddedRowsGetWhatTheyWouldGetAlone) {
  const std::vector<std::pair<const char*, std::vector<Floats>>> cases = {
      {"mean(hidden)", {{3, 4}, {1, 2}, {2, 3, 7, 8}}},
      {"first(hidden)", {{1, 2}, {1, 2}, {1, 2, 7, 8}}},
      {"first(hidden, none)", {{1, 2}, {1, 2}, {1, 2, 5, 6}}},
      {"last(hidden)", {{5, 6}, {1, 2}, {3, 4, 7, 8}}},
      {"top_k(hidden, 1)", {{2, 4, 6}, {2}, {2, 4, 6, 8}}}};
  for (const auto& [expression, expected] : cases) {
    SCOPED_TRACE(expression);
    const Batcher batcher = one_worker(open("echo", {{"reduce.out", expression}}), kPadding);
    const std::vector<Floats> results = serve(batcher);
    for (std::size_t request = 0; request < results.size(); ++request) {
      EXPECT_TRUE(near(results[request], expected[request]));
    }
    const BatcherStatistics statistics = batcher.statistics();
    EXPECT_EQ(statistics.unbatched_because + statistics.unpadded_because, "");
    EXPECT_EQ(statistics.batch_rows.count, 1);
    EXPECT_EQ(statistics.padded_tokens, 4 * 3);
    EXPECT_EQ(statistics.retried_batches, 0);
  }
}

TEST(BatchedReductionsWithKernels, PoolingWithNoMaskIsKnownBeforehandToRuleOutPadding) {
  const Batcher batcher =
      one_worker(open("echo", {{"reduce.out", "last(hidden, none)"}}), kPadding);
  EXPECT_NE(batcher.statistics().unpadded_because.find("'out' is reduced"), std::string::npos);
  EXPECT_EQ(serve(batcher), (std::vector<Floats>{{5, 6}, {1, 2}, {3, 4, 7, 8}}));
  EXPECT_EQ(batcher.statistics().retried_batches, 0);
}

TEST(BatchedReductions, OnlyAnOutputThatCallersGetCanRuleOutPadding) {
  const Session session =
      open("echo", {{"reduce.all", "mean(hidden, none)"}, {"reduce.real", "mean(hidden)"}});
  const auto reason = [&](const char* output) {
    return Batcher(session, Options(kPadding).add("output", output)).statistics().unpadded_because;
  };
  EXPECT_NE(reason("all"), "");
  EXPECT_EQ(reason("real"), "");
}

TEST(BatchedReductions, AReductionAcrossTheRowsRulesOutBatching) {
  const Batcher batcher(open("echo_batch_last", {{"reduce.out", "normalize(hidden)"}}));
  EXPECT_NE(batcher.statistics().unbatched_because.find("'out' is reduced"), std::string::npos);
}

}  // namespace
}  // namespace ortbind::test
