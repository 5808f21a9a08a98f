// What a batcher does only on CUDA.
#include <cstdint>
#include <functional>
#include <vector>

#include "cuda.hpp"
#include "support/batching.hpp"

namespace ortbind::test {
namespace {

using BatcherOnCuda = CudaTest;
using BatcherOnSim = CudaTest;

TEST_F(BatcherOnCuda, WithGraphsManyShapesAreRoundedToAFew) {
  const Batcher batcher(open("linear_tokens", {{"graph_capture", true}}),
                        {{"padding.x", 0}, {"allow_dependent_rows", true}});
  sim::reset_ledger();
  for (std::int64_t count = 2; count <= 4; ++count) {
    for (std::int64_t length = 1; length <= 20; ++length) {
      const auto outputs = batcher.run({{"x", tokens(count, length)}});
      EXPECT_EQ(outputs.at(0).as<Tensor>().shape(), (Shape{count, length, 2}));
      EXPECT_EQ(first_floats(outputs), linear(counting(2 * count * length)));
    }
  }
  // 4 rows of 16 tokens, and of 32.
  EXPECT_LEDGER("captures", 2);
  EXPECT_EQ(batcher.statistics().padded_tokens, 3 * 4 * ((16 * 16) + (4 * 32)));
  EXPECT_EQ(batcher.statistics().retried_batches, 0);
}

TEST_F(BatcherOnCuda, WithGraphsAStreamsStateAdvancesOnce) {
  const Batcher batcher(open("linear_stream", {{"graph_capture", true}}),
                        {{"state.next_total", "total"}});
  const Stream three_rows = batcher.open_stream();
  const Stream one_row = batcher.open_stream();
  for (const float total : {1.0F, 2.0F, 3.0F, 4.0F}) {
    EXPECT_EQ(first_floats(three_rows.run({{"x", rows(Floats(6, 1))}})), linear(Floats(6, total)));
    EXPECT_EQ(first_floats(one_row.run({{"x", rows({2, 0})}})), linear({2 * total, 0}));
  }
  EXPECT_EQ(batcher.statistics().retried_batches, 0);
}

TEST_F(BatcherOnSim, BatchesCrossTheBusFromPinnedMemory) {
  const Batcher batcher = one_worker(
      open("linear"),
      {{"max_delay_us", 3'000'000'000}, {"max_batch_rows", 2}, {"allow_dependent_rows", true}});
  sim::reset_ledger();
  const PendingRequest first = batcher.submit({{"x", rows({1, 2})}});
  EXPECT_EQ(first_floats(batcher.run({{"x", rows({3, 4})}})), (Floats{15, 22}));
  EXPECT_LEDGER("host_to_device_bytes", 16);
  EXPECT_LEDGER("pageable_copies", 0);
}

TEST_F(BatcherOnSim, TheNextBatchIsTakenWhileOneRuns) {
  const Batcher batcher(open_gated(), {{"max_batch_rows", 1}});
  Blocker blocker(batcher, {{"x", rows({1, 2})}});
  const PendingRequest next = batcher.submit({{"x", rows({3, 4})}});
  Gate().await(2);
  EXPECT_EQ(floats(next), (Floats{15, 22}));
}

TEST_F(BatcherOnSim, EachGpuServesItsOwnStreams) {
  const Session first = open("linear_stream");
  const Session second = open("linear_stream", {{"device", "cuda:1"}});
  const Batcher batcher({std::cref(first), std::cref(second)}, {{"state.next_total", "total"}});
  const Stream one = batcher.open_stream();
  const Stream other = batcher.open_stream();
  // Versions of ORT differ in whether a Gemm's bias is a product of its own.
  sim::reset_ledger();
  static_cast<void>(first.run({{"x", rows({1, 0})}, {"total", rows({0, 0})}}, {"y"}));
  const std::int64_t in_one_run = sim::is_present() ? sim::count("gemms:0") : 0;
  sim::reset_ledger();
  for (const float total : {1.0F, 2.0F, 3.0F}) {
    const PendingRequest chunk = one.submit({{"x", rows({1, 0})}});
    EXPECT_EQ(first_floats(other.run({{"x", rows({0, 1})}})), linear({0, total}));
    EXPECT_EQ(floats(chunk), linear({total, 0}));
  }
  EXPECT_LEDGER("gemms:0", 3 * in_one_run);
  EXPECT_LEDGER("gemms:1", 3 * in_one_run);
  EXPECT_LEDGER("peer_bytes", 0);
}

}  // namespace
}  // namespace ortbind::test
