// The errors whose code or message ortbind chooses by ONNX Runtime's wording, which changes between
// versions. Those that only the CUDA provider can cause are tested in cuda/.
#include <onnxruntime_c_api.h>

#include <cstddef>
#include <cstdint>

#include "support/support.hpp"

namespace ortbind::test {
namespace {

constexpr std::int64_t kMebibyte = 1U << 20U;

std::int64_t make_zeros(Binding& binding, std::int64_t count) {
  binding.bind_input("count", Tensor::of(Longs{count}));
  binding.run();
  return binding.output("y").shape().at(0);
}

/// Gives the environment a CPU arena that grows no further than `bytes`.
void register_limited_arena(std::size_t bytes) {
  const auto [api, env] = runtime::native();
  OrtMemoryInfo* memory = nullptr;
  OrtArenaCfg* arena = nullptr;
  ASSERT_EQ(api->CreateCpuMemoryInfo(OrtArenaAllocator, OrtMemTypeDefault, &memory), nullptr);
  ASSERT_EQ(api->CreateArenaCfg(bytes, -1, -1, -1, &arena), nullptr);
  EXPECT_EQ(api->CreateAndRegisterAllocator(env, memory, arena), nullptr);
  api->ReleaseArenaCfg(arena);
  api->ReleaseMemoryInfo(memory);
}

TEST(OrtMessagesOnCpu, AFailedAllocationInARunIsOutOfMemory) {
  for (const bool arena : {true, false}) {
    SCOPED_TRACE(arena);
    Binding binding(open("zeros", {{"cpu_arena", arena}}));
    // More than a process can address, so that no system promises it.
    EXPECT_ERROR(make_zeros(binding, std::int64_t{1} << 56U), Code::kOutOfMemory,
                 "out of memory on cpu; ");
    EXPECT_EQ(make_zeros(binding, 3), 3);
  }
}

TEST(OrtMessagesOnCpu, AFullArenaIsOutOfMemoryAndPointsToTheLimit) {
  EXPECT_IN_CHILD([] {
    register_limited_arena(2 * kMebibyte);
    Binding binding(open("zeros", {{"config.session.use_env_allocators", "1"}}));
    EXPECT_ERROR(make_zeros(binding, kMebibyte), Code::kOutOfMemory, "memory_limit");
    EXPECT_EQ(make_zeros(binding, 3), 3);
  });
}

TEST(OrtMessages, AnOutputOfTheWrongShapeIsAShapeMismatchWithBothShapes) {
  Binding binding(open("linear"));
  binding.bind_input("x", rows(counting(6)));
  binding.bind_output("y", Tensor::allocate(device_memory(), kFloat, {5, 2}));
  EXPECT_ERROR(binding.run(), Code::kShapeMismatch, "output 'y' is bound to", "[5, 2]",
               "the run gave it the shape [3, 2]");
}

TEST(OrtMessagesOnCpu, SharedThreadsWithoutPoolsAreAnInvalidState) {
  EXPECT_ERROR(open("linear", {{"shared_threads", true}}), Code::kInvalidState, "intra_op_threads");
}

TEST(OrtMessagesOnCpu, OtherFailuresKeepTheGeneralCodes) {
  EXPECT_ERROR(open("unknown_operator"), Code::kInvalidModel, "Frobnicate");
  Binding binding(open("zeros"));
  EXPECT_ERROR(make_zeros(binding, -1), Code::kFailed, "the run failed");
}

}  // namespace
}  // namespace ortbind::test
