// Limits, shrinking and statistics, and memory that others own.
#include <cstdint>
#include <memory>
#include <vector>

#include "cuda/cuda.hpp"

namespace ortbind::test {
namespace {

using MemoryOnCuda = CudaTest;
using MemoryOnSim = CudaTest;

constexpr std::int64_t kMebibyte = std::int64_t{1024} * 1024;

Tensor mebibytes(const Memory& memory, std::int64_t count) {
  return Tensor::allocate(memory, ElementType::kUint8, {count * kMebibyte});
}

// The model's own intermediate result takes 4 * size * size bytes.
Floats square_sum(Binding& binding, std::int64_t size) {
  const Floats ones(static_cast<std::size_t>(size), 1);
  binding.bind_input("column", Tensor::of(ones, {size, 1}));
  binding.bind_input("row", Tensor::of(ones, {1, size}));
  binding.run();
  return floats(binding.output("sum"));
}

Tensor wrap(const Memory& memory, void* address, std::shared_ptr<const void> owner = nullptr) {
  return Tensor::wrap(memory, address, 8, kFloat, {1, 2}, Access::kReadWrite, std::move(owner));
}

TEST_F(MemoryOnCuda, ReusedMemoryIsZeroedAgain) {
  for (const Memory& memory : {gpu(), pinned()}) {
    rows({1, 2}, memory);
    EXPECT_EQ(floats(zeros(memory)), (Floats{0, 0}));
  }
}

TEST_F(MemoryOnCuda, ALimitRefusesWhatWouldPassItAndCanBeLifted) {
  const Memory memory = gpu();
  memory.set_limit(3 * kMebibyte);
  Tensor first = mebibytes(memory, 2);
  EXPECT_ERROR(mebibytes(memory, 2), Code::kOutOfMemory, "cuda:0", "limit");
  EXPECT_EQ(memory.statistics().at("live_bytes"), 2 * kMebibyte);
  EXPECT_EQ(memory.statistics().at("limit"), 3 * kMebibyte);
  first.close();
  first = mebibytes(memory, 3);
  memory.set_limit(0);
  EXPECT_EQ(mebibytes(memory, 4).size_bytes(), 4 * kMebibyte);
}

TEST_F(MemoryOnSim, ShrinkingGivesUnusedMemoryBackAndKeepsTheRest) {
  for (const auto& [id, line] : {std::pair{0, "live_bytes:0"}, std::pair{1, "live_bytes:1"}}) {
    const Memory memory = gpu(id);
    const Tensor kept = rows({1, 2}, memory);
    memory.shrink();
    const std::int64_t before = sim::count(line);
    mebibytes(memory, 64);
    EXPECT_GE(sim::count(line), before + (64 * kMebibyte));
    EXPECT_GE(memory.statistics().at("total_allocated"), 64 * kMebibyte);
    memory.shrink();
    EXPECT_LEDGER(line, before);
    EXPECT_EQ(floats(kept), (Floats{1, 2}));
  }
}

TEST_F(MemoryOnCuda, IdleMemoryStaysWithinTwiceThePeakInUse) {
  gpu().shrink();
  const std::int64_t before = gpu().statistics().at("total_allocated");
  for (std::int64_t count = 1; count <= 64; ++count) {
    mebibytes(gpu(), count);
    ASSERT_LE(gpu().statistics().at("total_allocated") - before, 2 * count * kMebibyte);
  }
  gpu().shrink();
}

TEST_F(MemoryOnSim, ALoopThatAllocatesAndRunsSettlesInTheMemoryThatItHas) {
  Binding binding(open("cuda_square_sum"));
  for (int round = 0; round < 3; ++round) {
    sim::reset_ledger();
    for (const std::int64_t count : {1, 3, 8, 2}) {
      mebibytes(gpu(), count);
      square_sum(binding, count);
    }
  }
  EXPECT_LEDGER("allocations", 0);
  EXPECT_LEDGER("frees", 0);
}

// Leaves this much idle, and the GPU with only `free` more.
void fill_the_gpu_with_idle_memory(std::int64_t idle, std::int64_t free) {
  sim::set("capacity", 1024 * kMebibyte);
  mebibytes(gpu(), idle);
  sim::set("capacity", sim::count("live_bytes:0") + (free * kMebibyte));
}

TEST_F(MemoryOnSim, IdleMemoryIsGivenBackBeforeASessionOpens) {
  fill_the_gpu_with_idle_memory(32, 0);
  Binding binding(open("linear"));
  EXPECT_EQ(run_on(binding, rows({1, 2})), (Floats{7, 10}));
}

TEST_F(MemoryOnSim, IdleMemoryIsGivenBackBeforeALargerRunWhichHappensOnce) {
  for (const bool capture : {false, true}) {
    Binding binding(open("cuda_square_sum", {{"graph_capture", capture}}));
    square_sum(binding, 2);
    // The run needs 16 MiB, so neither the idle nor the free memory is enough alone.
    fill_the_gpu_with_idle_memory(6, 14);
    sim::reset_ledger();
    EXPECT_EQ(square_sum(binding, 2048), Floats{2048 * 2048});
    EXPECT_TRUE(capture || sim::count("gemms") == 3);
  }
}

// Results that are held make a session grow, although its runs do not.
TEST_F(MemoryOnSim, IdleMemoryIsGivenBackBeforeAnyRunWhenTheGpuIsNearlyFull) {
  Binding binding(open("linear"));
  binding.bind_input("x", zeros(gpu(), kMebibyte / 8));
  binding.run();
  fill_the_gpu_with_idle_memory(32, 0);
  std::vector<Tensor> held;
  for (int step = 0; step < 6; ++step) {
    binding.run();
    held.push_back(binding.output("y"));
  }
  EXPECT_EQ(binding.runs(), 7);
}

TEST_F(MemoryOnSim, IdleMemoryIsGivenBackAfterARunHasFailed) {
  Binding binding(open("linear"));
  binding.bind_input("x", zeros(gpu()));
  binding.run();
  mebibytes(gpu(), 32);
  const std::int64_t before = sim::count("live_bytes:0");
  sim::set("fail_wait", 1);
  EXPECT_ERROR(binding.run(), Code::kFailed);
  EXPECT_LE(sim::count("live_bytes:0"), before - (32 * kMebibyte));
}

TEST_F(MemoryOnSim, ShrinkingReachesATensorThatWasClosedUnderItsCopy) {
  const Tensor staged = mebibytes(pinned(), 4);
  gpu().shrink();
  const std::int64_t before = sim::count("live_bytes:0");
  Transfer::start(staged, mebibytes(gpu(), 4));
  sim::drain();
  gpu().shrink();
  EXPECT_LE(sim::count("live_bytes:0"), before);
}

TEST_F(MemoryOnCuda, ASessionReportsItsArenaAndShrinksItAtTheNextRun) {
  const Session session = open("cuda_square_sum");
  Binding binding(session);
  square_sum(binding, 2);  // ONNX Runtime keeps an arena's first block for good.
  EXPECT_EQ(square_sum(binding, 1024), Floats{1024 * 1024});
  EXPECT_GE(session.statistics().at("max_in_use"), 4 * kMebibyte);
  const std::int64_t reserved = session.statistics().at("total_allocated");
  session.shrink();
  EXPECT_EQ(square_sum(binding, 2), Floats{4});
  EXPECT_LE(session.statistics().at("total_allocated"), reserved - (4 * kMebibyte));

  sim::reset_ledger();
  square_sum(binding, 1024);
  square_sum(binding, 2);
  EXPECT_LEDGER("frees", 0);
}

TEST_F(MemoryOnCuda, ASessionWorksAfterARunHasHitItsLimit) {
  for (const bool capture : {false, true}) {
    Binding binding(
        open("cuda_square_sum", {{"memory_limit", 2 * kMebibyte}, {"graph_capture", capture}}));
    for (int round = 0; round < 4; ++round) {
      EXPECT_ERROR(square_sum(binding, 1024), Code::kOutOfMemory, "memory_limit");
      EXPECT_ERROR(binding.output("sum"), Code::kInvalidState);
      EXPECT_EQ(square_sum(binding, 3), Floats{9});
    }
  }
}

TEST_F(MemoryOnSim, AFullGpuIsAnOrdinaryError) {
  Binding binding(open("cuda_square_sum"));
  EXPECT_EQ(square_sum(binding, 3), Floats{9});
  gpu().shrink();
  sim::set("capacity", sim::count("live_bytes:0") + kMebibyte);
  EXPECT_ERROR(mebibytes(gpu(), 512), Code::kOutOfMemory, "cuda:0");
  EXPECT_ERROR(square_sum(binding, 1024), Code::kOutOfMemory, "cuda:0");
  EXPECT_EQ(square_sum(binding, 3), Floats{9});
  sim::set("capacity", 1024 * kMebibyte);
  EXPECT_EQ(square_sum(binding, 1024), Floats{1024 * 1024});
}

// As after a kernel has crashed. Attached as a plugin, ONNX Runtime would end the process.
TEST_F(MemoryOnSim, OpeningASessionOnAGpuThatHasFailedIsAnOrdinaryError) {
  gpu();
  sim::set("keep_failing", 1);
  sim::set("fail_wait", 1);
  EXPECT_ERROR(open("linear"), Code::kFailed, "CUDA");
}

TEST_F(MemoryOnCuda, MoreThanAnyGpuHasIsAnOrdinaryError) {
  EXPECT_ERROR(mebibytes(gpu(), 1U << 22U), Code::kOutOfMemory, "cuda:0");
  EXPECT_EQ(floats(rows({1, 2}, gpu())), (Floats{1, 2}));
}

TEST_F(MemoryOnSim, ClosedSessionsLeaveNothingOnTheGpu) {
  const auto use_a_session = [] {
    Binding binding(open("linear"));
    binding.bind_input("x", rows({1, 2}));
    binding.start();
    binding.wait();
    return binding.output("y");
  };
  use_a_session();
  const std::int64_t bytes = sim::count("live_bytes");
  const std::int64_t streams = sim::count("live_streams");
  for (int round = 0; round < 10; ++round) {
    EXPECT_EQ(floats(use_a_session()), (Floats{7, 10}));
  }
  EXPECT_LEDGER("live_bytes", bytes);
  EXPECT_LEDGER("live_streams", streams);
}

TEST_F(MemoryOnCuda, RunsReadAndWriteTheCallersAllocationsInPlace) {
  const auto x = cuda::allocate(8);
  const auto y = cuda::allocate(8);
  Binding binding = bound(open("linear"), wrap(gpu(), x.get()), wrap(gpu(), y.get()));
  for (int step = 0; step < 3; ++step) {
    cuda::upload(x.get(), row_of(step));
    binding.run();
    EXPECT_EQ(cuda::download(y.get(), 2), linear(row_of(step)));
  }
  EXPECT_EQ(binding.transfers(), Transfers{});
}

TEST_F(MemoryOnCuda, OurAddressesWorkInTheCallersCudaCalls) {
  const Tensor x = zeros(gpu());
  EXPECT_EQ(cuda::download(x.device_data(), 2), (Floats{0, 0}));
  cuda::upload(x.device_data(), {1, 2});
  EXPECT_EQ(floats(x), (Floats{1, 2}));
}

TEST_F(MemoryOnCuda, WrappedMemoryIsReleasedAfterItsLastUserAndItsLastCopy) {
  const Tensor y = zeros(pinned());
  auto block = cuda::allocate(8);
  const std::weak_ptr<void> watched = block;
  cuda::upload(block.get(), {1, 2});
  Binding binding(open("linear", {{"graph_capture", true}}));
  binding.bind_input("x", wrap(gpu(), block.get(), block));
  block.reset();
  binding.run();
  Transfer::start(binding.input("x"), y);
  EXPECT_FALSE(watched.expired());
  binding.close();
  EXPECT_EQ(floats(y), (Floats{1, 2}));
  EXPECT_TRUE(watched.expired());
}

// The caller may free wrapped memory once it is unbound, whatever a graph remembers.
TEST_F(MemoryOnCuda, AGraphDoesNotOutliveWrappedMemoryThatItCaptured) {
  Binding binding(open("linear", {{"graph_capture", true}}));
  for (int step = 0; step < 4; ++step) {
    const auto x = cuda::allocate(8);
    const auto y = cuda::allocate(8);
    cuda::upload(x.get(), row_of(step));
    binding.bind_output("y", wrap(gpu(), y.get()));
    EXPECT_EQ(run_on(binding, wrap(gpu(), x.get())), linear(row_of(step)));
    binding.clear_inputs();
    binding.clear_outputs();
    EXPECT_EQ(run_on(binding, rows({1, 2})), (Floats{7, 10}));
  }
}

TEST_F(MemoryOnCuda, OverlappingPartsOfOneAllocationAreRefused) {
  const auto block = cuda::allocate(16);
  auto* base = static_cast<float*>(block.get());
  cuda::upload(base, {1, 2, 0, 0});
  const Session session = open("linear");
  EXPECT_ERROR(bound(session, wrap(gpu(), base), wrap(gpu(), base + 1)).run(),
               Code::kInvalidArgument, "overlap");
  bound(session, wrap(gpu(), base), wrap(gpu(), base + 2)).run();
  EXPECT_EQ(cuda::download(base, 4), (Floats{1, 2, 7, 10}));
}

TEST_F(MemoryOnCuda, AnAddressThatIsNotInTheNamedMemoryIsRefused) {
  Floats host{1, 2};
  const auto device = cuda::allocate(8);
  EXPECT_ERROR(wrap(gpu(), host.data()), Code::kInvalidArgument, "cuda:0");
  EXPECT_ERROR(wrap(pinned(), host.data()), Code::kInvalidArgument, "cuda-pinned:0");
  EXPECT_ERROR(wrap(pinned(), device.get()), Code::kInvalidArgument, "cuda-pinned:0");
  if (cuda::gpu_count() > 1) {
    EXPECT_ERROR(wrap(gpu(1), device.get()), Code::kInvalidArgument, "cuda:1");
  }
}

TEST_F(MemoryOnCuda, DlpackCarriesGpuAndPinnedTensorsWithNoCopy) {
  for (const Memory& memory : {gpu(cuda::gpu_count() - 1), pinned()}) {
    Tensor original = zeros(memory);
    Transfer::start(rows({1, 2}, gpu()), original);
    const Transfers before = runtime::transfers();
    const Tensor imported = Tensor::import_dlpack(original.export_dlpack());
    EXPECT_EQ(runtime::transfers() - before, Transfers{});
    EXPECT_EQ(imported.memory(), memory);
    EXPECT_EQ(floats(imported), (Floats{1, 2}));
    original.write({3.0F, 4.0F});
    original.close();
    EXPECT_EQ(floats(imported), (Floats{3, 4}));
  }
}

}  // namespace
}  // namespace ortbind::test
