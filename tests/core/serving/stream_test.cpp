// Streams, on a model whose state is the total of its chunks.
#include <cstdint>
#include <vector>

#include "support/batching.hpp"

namespace ortbind::test {
namespace {

class Streams : public ::testing::Test {
 protected:
  /// What a stream's next chunk finds as its total, by way of y = total w.
  static Floats probe(const Stream& stream) {
    return first_floats(stream.run({{"x", rows({0, 0})}}));
  }

  Session session_ = open_gated("gated_stream");
  Batcher batcher_ = one_worker(session_, {{"state.next_total", "total"}});
  Stream other_ = batcher_.open_stream();
};

TEST_F(Streams, ChunksOfManyStreamsRunTogetherAndInOrder) {
  constexpr int kStreams = 5;
  constexpr int kChunks = 4;
  EXPECT_EQ(batcher_.output_names(), Strings{"y"});
  Blocker blocker(other_, {{"x", rows({0, 0})}});
  std::vector<PendingRequest> chunks;
  for (int index = 0; index < kStreams; ++index) {
    const Stream closed_at_once = batcher_.open_stream();
    for (int chunk = 0; chunk < kChunks; ++chunk) {
      chunks.push_back(closed_at_once.submit({{"x", rows({static_cast<float>(index), 1})}}));
    }
  }
  EXPECT_EQ(batcher_.statistics().requests.queued, kStreams * kChunks);
  blocker.open();
  for (int index = 0; index < kStreams; ++index) {
    for (int chunk = 0; chunk < kChunks; ++chunk) {
      const auto count = static_cast<float>(chunk + 1);
      EXPECT_EQ(floats(chunks[(index * kChunks) + chunk]),
                linear({static_cast<float>(index) * count, count}));
    }
  }
  EXPECT_EQ(batcher_.statistics().batch_rows.count, 1 + kChunks);
  EXPECT_EQ(batcher_.statistics().retried_batches, 0);
}

TEST_F(Streams, OnlyAChunkThatSucceedsAdvancesTheState) {
  const Stream stream = batcher_.open_stream();
  const Stream neighbour = batcher_.open_stream();
  Blocker blocker(other_, {{"x", rows({0, 0})}});
  const PendingRequest cancelled = stream.submit({{"x", rows({100, 100})}});
  const PendingRequest failing = stream.submit({{"x", rows({Gate::poison(), 0})}});
  const PendingRequest expired = stream.submit({{"x", rows({100, 100})}}, {{"timeout_us", 1}});
  const PendingRequest good = stream.submit({{"x", rows({1, 2})}});
  const PendingRequest beside_failing = neighbour.submit({{"x", rows({3, 4})}});
  cancelled.cancel();
  EXPECT_ERROR(expired.wait(), Code::kTimedOut);
  blocker.open();
  EXPECT_ERROR(failing.wait(), Code::kFailed);
  EXPECT_EQ(probe(stream), linear({1, 2}));
  EXPECT_EQ(probe(neighbour), linear({3, 4}));
  EXPECT_EQ(batcher_.statistics().retried_batches, 1);
}

TEST_F(Streams, AChunkThatIsCancelledWhileItRunsLeavesTheStateAlone) {
  Blocker blocker(other_, {{"x", rows({1, 2})}});
  blocker.request().cancel();
  blocker.open();
  EXPECT_ERROR(blocker.request().wait(), Code::kCancelled);
  EXPECT_EQ(probe(other_), (Floats{0, 0}));
}

TEST_F(Streams, TheFirstChunkThatSucceedsSetsTheRows) {
  EXPECT_ERROR(other_.run({{"x", rows({Gate::poison(), 0})}}), Code::kFailed);
  EXPECT_EQ(first_floats(other_.run({{"x", rows(counting(4))}})), linear(counting(4)));
  EXPECT_ERROR(probe(other_), Code::kShapeMismatch, "2 rows");
  EXPECT_EQ(first_floats(other_.run({{"x", rows(counting(4))}})), linear({2, 4, 6, 8}));
}

TEST_F(Streams, MistakesAreRefusedWithTheirCause) {
  const Tensor x = rows({1, 2});
  EXPECT_ERROR(batcher_.run({{"x", x}}), Code::kInvalidState, "through a stream");
  EXPECT_ERROR(other_.run({{"x", x}, {"total", x}}), Code::kInvalidState, "'total' is state");
  EXPECT_ERROR(other_.run({{"x", rows({})}}), Code::kShapeMismatch, "at least one row");
  EXPECT_ERROR(Batcher(session_).open_stream(), Code::kInvalidState, "with state");
  EXPECT_ERROR(Batcher(session_, {{"state.next_total", "total"}, {"output", "next_total"}}),
               Code::kInvalidArgument, "is state");
  batcher_.close();
  EXPECT_ERROR(probe(other_), Code::kClosed);
}

TEST(StreamsOnDevice, StateNeverCrossesTheBus) {
  constexpr std::int64_t kStreams = 4;
  const Batcher batcher = one_worker(open("linear_stream"), {{"state.next_total", "total"},
                                                             {"allow_dependent_rows", true},
                                                             {"max_delay_us", 3'000'000'000},
                                                             {"max_batch_rows", kStreams}});
  std::vector<Stream> streams(kStreams);
  for (Stream& stream : streams) {
    stream = batcher.open_stream();
  }
  for (const float total : {1.0F, 2.0F, 3.0F}) {
    const Transfers copied = copied_by([&] {
      std::vector<PendingRequest> chunks;
      chunks.reserve(streams.size());
      for (const Stream& stream : streams) {
        chunks.push_back(stream.submit({{"x", rows({1, 1})}}));
      }
      for (const PendingRequest& chunk : chunks) {
        EXPECT_EQ(floats(chunk), linear({total, total}));
      }
    });
    EXPECT_EQ(copied.host_to_device, kStreams * 8);
    EXPECT_EQ(copied.device_to_host, kStreams * 8);
  }
}

}  // namespace
}  // namespace ortbind::test
