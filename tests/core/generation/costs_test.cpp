// What a step moves, waits for and allocates.
#include "cuda/cuda.hpp"
#include "generation/reference.hpp"

namespace ortbind::test {
namespace {

TEST(GeneratorCostsOnCpu, FollowTheTokensAndNotTheRoom) {
  const auto cost = [](std::int64_t slots, std::int64_t max_tokens) {
    const Generator generator(
        open("decoder_gqa"),
        {{"max_sequences", slots}, {"max_tokens", max_tokens}, {"prefix_cache_bytes", 0}});
    return copied_by([&] { generator.submit({3, 1, 4, 1, 5}, telling(4)).wait(); }).total();
  };
  // The prompt moves into its row: four tensors, each of two heads of eight floats. And each of the
  // eight tokens that are fed has a position.
  const std::int64_t expected = (5 * 4 * 2 * 8 * 4) + (8 * 8);
  EXPECT_EQ(cost(2, 10), expected);
  EXPECT_EQ(cost(200, 64), expected);
}

TEST(GeneratorCostsOnWebGpu, OnlyWhatTheSamplerNeedsLeavesTheDevice) {
  const Generator generator(open("decoder_concat"), {{"prefix_cache_bytes", 0}});
  const auto downloaded = [&generator](const Sampling& sampling) {
    return copied_by([&] { generator.submit(Longs(20, 3), sampling).wait(); }).device_to_host;
  };
  EXPECT_EQ(downloaded({.max_new_tokens = 4}), 4 * 12);
  EXPECT_EQ(downloaded({.max_new_tokens = 4, .top_k = 3}), 4 * 28);
  EXPECT_EQ(downloaded({.max_new_tokens = 4, .top_p = 0.9}), 4 * kVocabulary * 4);
}

/// The simulator computes no logits, so every token is 0. Its ledger includes all that ORT does.
class GeneratorCostsOnSim : public CudaTest {
 protected:
  static constexpr std::int64_t kRows = 3;

  void SetUp() override {
    CudaTest::SetUp();
    sim::set("ledger_only", 1);
  }

  /// A line of the ledger, or for "waits" the sum of three, over some steps of three greedy rows.
  static std::map<std::string, std::int64_t> play(const Generator& generator, std::int64_t steps) {
    sim::reset_ledger();
    std::vector<Generation> rows;
    {
      const sim::Hold hold;
      for (std::int64_t row = 0; row < kRows; ++row) {
        rows.push_back(generator.submit(Longs(static_cast<std::size_t>(10 + row), 1),
                                        {.max_new_tokens = 1 + steps}));
      }
    }
    for (const Generation& row : rows) {
      row.wait();
    }
    std::map<std::string, std::int64_t> ledger;
    for (const char* line : {"host_to_device_bytes", "device_to_host_bytes", "allocations",
                             "captures", "graph_launches"}) {
      ledger[line] = sim::count(line);
    }
    ledger["waits"] =
        sim::count("stream_waits") + sim::count("event_waits") + sim::count("device_waits");
    return ledger;
  }

  /// What twenty more steps add.
  static std::map<std::string, std::int64_t> twenty_steps(const Session& session) {
    const Generator generator(session, {{"max_sequences", 4}, {"prefix_cache_bytes", 0}});
    play(generator, 30);
    const auto few = play(generator, 10);
    auto more = play(generator, 30);
    for (auto& [line, count] : more) {
      count -= few.at(line);
    }
    return more;
  }
};

TEST_F(GeneratorCostsOnSim, AGreedyStepMovesAFewBytesForEachRowAndWaitsOnce) {
  const cuda::Stream stream;
  const auto ledger = twenty_steps(open("decoder_gqa_f16", {stream.option()}));
  EXPECT_EQ(ledger.at("waits"), 20);
  EXPECT_EQ(ledger.at("device_to_host_bytes"), 20 * kRows * 12);
  // A token and its position.
  EXPECT_EQ(ledger.at("host_to_device_bytes"), 20 * kRows * 16);
  EXPECT_EQ(ledger.at("allocations"), 0);
}

TEST_F(GeneratorCostsOnSim, WaitsForTheUploadsAndTheRunTooIfTheSessionHasNoStream) {
  const auto ledger = twenty_steps(open("decoder_gqa_f16"));
  // Two of them are ONNX Runtime's, for a stream that it does not give out.
  EXPECT_EQ(ledger.at("waits"), 20 * 4);
  EXPECT_EQ(ledger.at("device_to_host_bytes"), 20 * kRows * 12);
}

TEST_F(GeneratorCostsOnSim, ReplaysOneGraphForEachPowerOfTwoOfRows) {
  const Generator generator(open("decoder_gqa_f16", {{"graph_capture", true}}),
                            {{"max_sequences", 8}});
  std::vector<Generation> rows;
  {
    const sim::Hold hold;
    for (std::int64_t row = 0; row < 8; ++row) {
      rows.push_back(generator.submit({row, 1}, {.max_new_tokens = 4 + (2 * row)}));
    }
  }
  for (const Generation& row : rows) {
    row.wait();
  }
  EXPECT_EQ(sim::count("captures"), 4);
  EXPECT_EQ(generator.statistics().graph_replays, generator.statistics().batch_rows.count - 4);
}

}  // namespace
}  // namespace ortbind::test
