// Only reduced values reach the host, by accounts other than ortbind's own counters too.
#include <fstream>

#include "cuda/cuda.hpp"

namespace ortbind::test {
namespace {

using ReductionsOnSim = CudaTest;

constexpr std::int64_t kRows = 4;
constexpr std::int64_t kTokens = 32;
constexpr std::int64_t kPooledBytes = kRows * 384 * 4;

Binding embedding(const Session& session) {
  Binding binding(session);
  binding.bind_input("input_ids", Tensor::of(Longs(kRows * kTokens, 7), {kRows, kTokens}));
  binding.bind_input("attention_mask", Tensor::of(Longs(kRows * kTokens, 1), {kRows, kTokens}));
  binding.bind_output("out", Memory::cpu());
  return binding;
}

/// What ORT itself downloads between nodes, which ortbind cannot count.
std::int64_t downloaded_between_nodes(const std::filesystem::path& profile) {
  const std::string key = R"("output_size" : ")";
  std::int64_t bytes = 0;
  int nodes = 0;
  std::ifstream file(profile);
  for (std::string line; std::getline(file, line);) {
    if (const std::size_t size = line.find(key); size != std::string::npos) {
      ++nodes;
      const bool downloads = line.find("MemcpyToHost") != std::string::npos;
      bytes += downloads ? std::stoll(line.substr(size + key.size())) : 0;
    }
  }
  EXPECT_GT(nodes, 0);
  return bytes;
}

TEST(ReductionsOnWebGpu, OnlyPooledVectorsReachTheHost) {
  for (const char* expression : {"mean()", "normalize(mean())", "first()", "last()"}) {
    SCOPED_TRACE(expression);
    const ScratchFolder folder;
    const Session session =
        open("encoder_wide", {{"reduce.out", expression}, {"profile_prefix", folder.path() / "p"}});
    Binding binding = embedding(session);
    binding.run();
    EXPECT_EQ(binding.transfers().device_to_host, kPooledBytes);
    // The mask, or a token's place in each row, may pass through the host for a cast.
    EXPECT_LE(downloaded_between_nodes(session.end_profiling()), kRows * kTokens * 8);
  }
}

TEST_F(ReductionsOnSim, OnlyPooledVectorsReachTheHost) {
  sim::set("ledger_only", 1);
  for (const char* expression : {"mean()", "normalize(mean())", "first()", "last()"}) {
    SCOPED_TRACE(expression);
    Binding binding = embedding(open("encoder_wide", {{"reduce.out", expression}}));
    sim::reset_ledger();
    binding.run();
    EXPECT_LEDGER("device_to_host_bytes", kPooledBytes);
    EXPECT_EQ(binding.transfers().device_to_host, kPooledBytes);
  }
}

TEST_F(ReductionsOnSim, EveryReductionStaysOnTheGpuAtEveryOpset) {
  sim::set("ledger_only", 1);
  const Options all = {{"reduce.a", "normalize(mean(hidden))"},
                       {"reduce.b", "top_k(last(hidden), 2)"},
                       {"reduce.c", "argmax(first(hidden))"},
                       {"reduce.d", "mean(hidden, none)"}};
  for (const char* model : {"echo_opset_11", "echo_opset_12", "echo_opset_13", "echo_opset_18",
                            "echo_opset_21", "echo_opset_23", "echo_f16"}) {
    SCOPED_TRACE(model);
    const Session session = open(model, all);
    Binding binding(session);
    binding.bind_input("x", Tensor::allocate(gpu(), session.inputs().front().type, {2, 3, 4}));
    binding.bind_input("attention_mask", Tensor::allocate(gpu(), ElementType::kInt64, {2, 3}));
    sim::reset_ledger();
    binding.run();
    EXPECT_LEDGER("device_to_host_bytes", 0);
  }
}

TEST_F(ReductionsOnSim, AReducingSessionCanBeCapturedInAGraph) {
  sim::set("ledger_only", 1);
  for (const char* expression : {"normalize(mean())", "top_k(last(), 3)"}) {
    const Session session =
        open("encoder_wide",
             {{"reduce.out", "first()"}, {"reduce.other", expression}, {"graph_capture", true}});
    Binding binding = embedding(session);
    for (int run = 0; run < 4; ++run) {
      binding.run();
    }
    EXPECT_GT(binding.graph_replays(), 0) << expression;
  }
}

}  // namespace
}  // namespace ortbind::test
