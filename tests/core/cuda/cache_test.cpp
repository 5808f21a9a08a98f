// What the simulator's ledger shows of a KV cache, which includes all that ORT does on its own.
#include "cuda/cuda.hpp"

namespace ortbind::test {
namespace {

using CacheOnSim = CudaTest;

TEST_F(CacheOnSim, NeitherCrossesToTheHostNorAllocatesWhileItFills) {
  constexpr std::int64_t kTokens = 60;
  sim::set("ledger_only", 1);
  // The CUDA provider leaves a float32 GroupQueryAttention to the CPU.
  for (const auto& [model, type] :
       {std::pair{"decoder_concat", kFloat}, std::pair{"decoder_gqa_f16", ElementType::kFloat16}}) {
    SCOPED_TRACE(model);
    Binding binding(open(model));
    binding.bind_kv_cache(kTokens);
    binding.bind_input("input_ids", Tensor::allocate(gpu(), ElementType::kInt64, {1, 1}));
    binding.bind_output("logits", Tensor::allocate(gpu(), type, {1, 1, 32}));
    binding.run();
    sim::reset_ledger();
    for (std::int64_t token = 1; token < kTokens; ++token) {
      binding.run();
    }
    EXPECT_LEDGER("device_to_host_bytes", 0);
    EXPECT_LEDGER("allocations", 0);
    // A mask, and the tables of ORT's Concat, for each step. The cache itself averages 7,680 bytes
    // a step in float32, and half of that in float16.
    EXPECT_LE(sim::count("host_to_device_bytes"), kTokens * 2048);
  }
}

TEST_F(CacheOnSim, IsRearrangedWithoutCrossingToTheHost) {
  const Session session = open("decoder_sum");
  Binding binding(session);
  Binding fork(session);
  binding.bind_kv_cache(16, {{"batch", 2}});
  binding.bind_input("input_ids", Tensor::of(Longs{1, 2, 3, 4, 5, 6}, {2, 3}));
  binding.run();
  sim::reset_ledger();
  binding.reorder_state({1, 1, 0});
  binding.truncate_state(2);
  binding.fork_state_into(fork);
  binding.reset_state();
  EXPECT_LEDGER("device_to_host_bytes", 0);
  EXPECT_LEDGER("host_to_device_bytes", 0);
  fork.bind_input("input_ids", Tensor::of(Longs{10, 20, 30}, {3, 1}));
  fork.run();
  EXPECT_EQ(floats(fork.output("logits")), (Floats{19, 3, 29, 3, 33, 3}));
}

std::int64_t waits_in(const std::function<void()>& action) {
  sim::reset_ledger();
  action();
  return sim::count("stream_waits") + sim::count("event_waits") + sim::count("device_waits");
}

TEST_F(CacheOnSim, WaitsOnceForAStepsInputsAndOnceToRearrangeAllItsTensors) {
  sim::set("ledger_only", 1);
  // A run that copies nothing shows how often ORT itself waits.
  Binding resident(open("linear"));
  resident.bind_input("x", rows({1, 2}, gpu()));
  resident.bind_output("y", rows({0, 0}, gpu()));
  resident.run();
  const std::int64_t orts_own = waits_in([&] { resident.run(); });
  for (const char* model : {"decoder_gqa_f16", "decoder_concat"}) {
    SCOPED_TRACE(model);
    const Session session = open(model);
    Binding binding(session);
    Binding fork(session);
    binding.bind_kv_cache(16, {{"batch", 2}});
    fork.bind_kv_cache(16);
    binding.bind_output("logits", gpu());
    binding.set_padding({0, 1});
    binding.bind_input("input_ids", Tensor::of(Longs{1, 2, 3, 4}, {2, 2}));
    binding.run();
    binding.bind_input("input_ids", Tensor::of(Longs{5, 6}, {2, 1}));
    binding.run();
    // The tokens, the mask and the positions go up.
    EXPECT_EQ(waits_in([&] { binding.run(); }), orts_own + 1);
    EXPECT_EQ(waits_in([&] { binding.reorder_state({1, 0, 1}); }), 1);
    EXPECT_EQ(waits_in([&] { binding.fork_state_into(fork); }), 1);
    EXPECT_LE(waits_in([&] { binding.truncate_state(3); }), 1);
  }
}

TEST_F(CacheOnSim, UploadsAStepsInputsAgainIfTheirCopiesFailed) {
  Binding binding(open("decoder_sum"));
  binding.bind_kv_cache(16);
  binding.bind_input("input_ids", Tensor::of(Longs{5}, {1, 1}));
  binding.run();
  for (const char* fault : {"fail_copy", "fail_wait"}) {
    sim::set(fault, 1);
    EXPECT_ERROR(binding.run(), Code::kFailed);
    sim::set(fault, 1);
    EXPECT_ERROR(binding.reorder_state({0, 0}), Code::kFailed);
    binding.run();
  }
  EXPECT_EQ(floats(binding.output("logits")), (Floats{15, 3}));
}

TEST_F(CacheOnSim, GivesASlidingLayerItsWindowInOneBuffer) {
  sim::set("ledger_only", 1);
  Binding binding(open("window_sliding_f16"));
  binding.bind_kv_cache(16);
  binding.bind_input("input_ids", Tensor::of(Longs{5}, {1, 1}));
  for (int step = 0; step < 5; ++step) {
    binding.run();
  }
  EXPECT_EQ(binding.input("past_key_values.0.key").shape(), (Shape{1, 2, 3, 8}));
  EXPECT_EQ(binding.input("past_key_values.1.key").shape(), (Shape{1, 2, 5, 8}));
}

TEST_F(CacheOnSim, APoolClearsWhatWasWrittenAndNotTheWholeCache) {
  // Four tensors, each of two heads of eight float16.
  constexpr std::int64_t kTokenBytes = 4 * 2 * 8 * 2;
  sim::set("ledger_only", 1);
  Binding prototype(open("decoder_gqa_f16"));
  prototype.bind_kv_cache(4096);
  const Pool pool(prototype, 1);
  {
    Binding binding = pool.take();
    binding.bind_input("input_ids", Tensor::of(Longs{3, 1, 4, 1, 5}, {1, 5}));
    binding.run();
    binding.truncate_state(2);
  }
  for (const std::int64_t tokens : {5, 0}) {
    sim::reset_ledger();
    const Binding binding = pool.take();
    EXPECT_LEDGER("memset_bytes", tokens * kTokenBytes);
  }
}

}  // namespace
}  // namespace ortbind::test
