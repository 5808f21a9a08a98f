#include "binding/top_tokens.hpp"

#include <limits>

#include "cuda/cuda.hpp"
#include "tensor/copying.hpp"

namespace ortbind::test {
namespace {

using TopTokensOnSim = CudaTest;

core::SessionPtr open_in_core(core::Pairs options = {}) {
  options.emplace_back("device", test_device());
  return core::Session::open(model_path("linear").string(), core::Options(std::move(options)));
}

core::TensorPtr logits_on(const core::Session& session, ElementType type, const Floats& values,
                          const core::Shape& shape) {
  auto bytes = Tensor::create(Memory::cpu(), type, {std::ssize(values)}, values).to_bytes();
  const auto host = core::Tensor::wrap({&core::Memory::host(), bytes.data()}, std::ssize(bytes),
                                       static_cast<core::ElementType>(type), shape, {});
  return core::clone(*host, session.memory());
}

TEST(TopTokensWithKernels, RankEachRowsLastTokenAndTellOfNans) {
  constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
  constexpr float kBanned = -std::numeric_limits<float>::infinity();
  const Floats values = {kNan, 9, 9, 9, 1, 7, kBanned, 7,  //
                         0,    0, 0, 0, 2, 1, kNan,    0};
  const auto session = open_in_core();
  for (const ElementType type : {kFloat, ElementType::kFloat16}) {
    const auto logits = logits_on(*session, type, values, {2, 2, 4});
    core::TopTokens top(*session, logits->type());
    for (const auto& [k, ids] :
         {std::pair(1, Longs{1}), std::pair(3, Longs{1, 3, 0}), std::pair(99, Longs{1, 3, 0, 2})}) {
      const auto rows = top.find(*logits, k, {});
      Floats expected = {7, 7, 1, kBanned};
      expected.resize(ids.size());
      EXPECT_EQ(rows.at(0).ids, ids);
      EXPECT_EQ(rows.at(0).values, expected);
      EXPECT_FALSE(rows.at(0).has_nan);
      EXPECT_TRUE(rows.at(1).has_nan);
    }
  }
}

TEST_F(TopTokensOnSim, DownloadAFewBytesARowAndWaitOnce) {
  sim::set("ledger_only", 1);
  const cuda::Stream stream;
  for (const core::Pairs& options :
       {core::Pairs{}, core::Pairs{{"stream", stream.option().value}}}) {
    const auto session = open_in_core(options);
    const auto logits = logits_on(*session, kFloat, counting(6000), {3, 2, 1000});
    core::TopTokens top(*session, logits->type());
    for (const std::int64_t k : {1, 5}) {
      top.find(*logits, k, {});
      sim::reset_ledger();
      core::Tally tally;
      top.find(*logits, k, {.tally = &tally});
      EXPECT_LEDGER("device_to_host_bytes", 3 * 4 * ((2 * k) + 1));
      EXPECT_EQ(sim::count("stream_waits") + sim::count("event_waits") + sim::count("device_waits"),
                1);
    }
  }
}

}  // namespace
}  // namespace ortbind::test
