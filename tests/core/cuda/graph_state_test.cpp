// CUDA graphs with state. ONNX Runtime executes a model three times in the run that captures it.
#include <cstdint>

#include "cuda/cuda.hpp"

namespace ortbind::test {
namespace {

using GraphStateOnCuda = CudaTest;

Binding recurrent(const Tensor& x, const Tensor& y) {
  Binding binding = bound(open("state_rnn", {{"graph_capture", true}}), x, y);
  binding.bind_state("h_out", "h_in", {{"batch", x.shape().front()}});
  return binding;
}

Floats step(Binding& binding) {
  binding.run();
  return floats(binding.output("y"));
}

// A decoder on the GPU, and the same one on the CPU to compare with. The simulator cannot run their
// kernels, so there only the ledger counts.
class Generation {
 public:
  static constexpr std::int64_t kRoom = 32;

  Generation(const char* model, const char* reference)
      : binding(open(model, {{"graph_capture", true}})),
        reference_(open(reference, {{"device", "cpu"}})) {
    sim::set("ledger_only", 1);
    binding.bind_kv_cache(kRoom);
    reference_.bind_kv_cache(kRoom);
    binding.bind_output("logits", gpu());
  }

  void feed(const Longs& tokens) {
    for (Binding* each : {&binding, &reference_}) {
      each->bind_input("input_ids", Tensor::of(tokens, {1, std::ssize(tokens)}));
      each->run();
    }
    EXPECT_EQ(binding.state_length(), reference_.state_length());
    if (!sim::is_present()) {
      EXPECT_THAT(
          floats(binding.output("logits")),
          ::testing::Pointwise(::testing::FloatNear(0.05F), floats(reference_.output("logits"))));
    }
  }

  void truncate(std::int64_t length) {
    binding.truncate_state(length);
    reference_.truncate_state(length);
  }

  Binding binding;

 private:
  Binding reference_;
};

TEST_F(GraphStateOnCuda, StateAdvancesOnceInTheRunThatCaptures) {
  Binding binding = recurrent(rows({1, 2}, gpu()), zeros(gpu()));
  for (const float factor : {1.0F, 3.0F, 7.0F, 15.0F, 31.0F, 63.0F}) {
    EXPECT_EQ(step(binding), (Floats{10 * factor, 20 * factor}));
  }
  EXPECT_EQ(binding.state_length(), 6);
  EXPECT_LE(binding.graph_captures(), 2);  // The state alternates between two buffers.
  EXPECT_EQ(binding.runs_without_graph(), 0);
  EXPECT_LEDGER("graph_launches", 6);
}

TEST_F(GraphStateOnCuda, ResetAndReorderedStateReachTheGraph) {
  Binding binding = recurrent(rows({1, 2, 3, 4}, gpu()), zeros(gpu(), 2));
  for (int round = 0; round < 20; ++round) {
    EXPECT_EQ(step(binding), (Floats{10, 20, 30, 40}));
    const Tensor held = binding.output("h_out");
    binding.reorder_state({1, 0});
    EXPECT_EQ(step(binding), (Floats{70, 100, 50, 80}));
    EXPECT_EQ(step(binding), (Floats{150, 220, 130, 200}));
    EXPECT_EQ(floats(held), (Floats{1, 2, 3, 4}));
    binding.reset_state();
  }
  EXPECT_EQ(binding.runs_without_graph(), 0);
}

TEST_F(GraphStateOnCuda, ForkedStateGoesItsOwnWay) {
  const Session session = open("state_rnn", {{"graph_capture", true}});
  Binding first = bound(session, rows({1, 1}), zeros(gpu()));
  Binding second = bound(session, rows({0, 0}), zeros(gpu()));
  first.bind_state("h_out", "h_in");
  float state = 0;
  for (int round = 0; round < 5; ++round) {
    state = (2 * state) + 1;
    EXPECT_EQ(step(first), (Floats{10 * state, 10 * state}));
    first.fork_state_into(second);
    EXPECT_EQ(step(second), (Floats{20 * state, 20 * state}));
  }
}

TEST_F(GraphStateOnCuda, StateThatAnotherShapeWouldOverrunStaysAsItWas) {
  Binding binding(open("state_replaced", {{"graph_capture", true}}));
  binding.bind_state("h_out", "h_in", rows({2, 4}), {{"axis", "none"}});
  for (const float step : {1.0F, 2.0F, 3.0F, 4.0F}) {
    EXPECT_ERROR(run_on(binding, rows({9, 9, 9, 9})), Code::kShapeMismatch, "h_out");
    EXPECT_EQ(run_on(binding, rows({step + 1, 2})), (Floats{20 * step, 40}));
  }
}

TEST_F(GraphStateOnCuda, AnInPlaceCacheCapturesOnceForAWholeGeneration) {
  Generation generation("decoder_gqa_f16", "decoder_gqa");
  generation.feed({1, 2, 3});
  generation.feed({4});
  const std::int64_t captures = generation.binding.graph_captures();
  const std::int64_t replays = generation.binding.graph_replays();
  EXPECT_LE(captures, 2);  // The prompt may have a graph of its own.
  sim::reset_ledger();
  for (std::int64_t token = 4; token < Generation::kRoom; ++token) {
    generation.feed({token});
  }
  generation.truncate(10);
  generation.feed({7});
  EXPECT_EQ(generation.binding.graph_captures(), captures);
  EXPECT_EQ(generation.binding.graph_replays() - replays, 29);
  EXPECT_LEDGER("graph_launches", 29);
  for (const char* line : {"captures", "allocations", "device_waits", "device_to_host_bytes"}) {
    EXPECT_LEDGER(line, 0);
  }
}

TEST_F(GraphStateOnCuda, AReplaySeesTheTokenPositionAndMaskOfItsOwnStep) {
  Generation generation("cuda_decoder_echo", "decoder_gqa");
  Binding& binding = generation.binding;
  for (const char* name : {"seen_tokens", "seen_positions", "seen_mask"}) {
    binding.bind_output(name, gpu());
  }
  const auto expect_step = [&](std::int64_t token, std::int64_t position) {
    generation.feed({token});
    Longs mask(static_cast<std::size_t>(position) + 1, 1);
    mask.resize(Generation::kRoom);
    EXPECT_EQ(binding.output("seen_tokens").item<std::int64_t>(), token);
    EXPECT_EQ(binding.output("seen_positions").item<std::int64_t>(), position);
    EXPECT_EQ(binding.output("seen_mask").to_vector<std::int64_t>(), mask);
  };
  for (std::int64_t position = 0; position < 8; ++position) {
    expect_step(20 - position, position);
  }
  generation.truncate(3);
  expect_step(5, 3);
  EXPECT_GE(binding.graph_replays(), 7);
}

TEST_F(GraphStateOnCuda, AGrowingCacheRunsWithoutAGraph) {
  Generation generation("decoder_concat", "decoder_concat");
  for (std::int64_t token = 0; token < 6; ++token) {
    generation.feed({token});
  }
  EXPECT_EQ(generation.binding.runs_without_graph(), 6);
  EXPECT_EQ(generation.binding.graph_captures(), 0);
  EXPECT_LEDGER("captures", 0);
}

}  // namespace
}  // namespace ortbind::test
