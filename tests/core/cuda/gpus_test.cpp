// Several GPUs, and the calling thread's current one.
#include <functional>
#include <future>
#include <string>
#include <vector>

#include "cuda/cuda.hpp"

namespace ortbind::test {
namespace {

class GpusOnCuda : public CudaTest {
 protected:
  void SetUp() override {
    CudaTest::SetUp();
    if (cuda::gpu_count() < 2) {
      GTEST_SKIP() << "needs two GPUs";
    }
  }
};

using GpusOnSim = GpusOnCuda;

TEST_F(GpusOnSim, TheListNamesEachGpu) {
  std::vector<std::string> gpus;
  for (const device::Description& each : device::list()) {
    if (each.name.starts_with("cuda")) {
      EXPECT_TRUE(each.available) << each.detail;
      EXPECT_THAT(each.detail, ::testing::HasSubstr("CUDA simulator " + each.name.substr(5)));
      gpus.push_back(each.name);
    }
  }
  EXPECT_THAT(gpus, ::testing::ElementsAre("cuda:0", "cuda:1"));
}

TEST_F(GpusOnCuda, ASessionComputesOnItsOwnGpuWithNoCopy) {
  for (const bool capture : {false, true}) {
    const Session session = open("linear", {{"device", "cuda:1"}, {"graph_capture", capture}});
    EXPECT_EQ(session.memory().name(), "cuda:1");
    EXPECT_EQ(session.inputs().at(0).memory, "cuda:1");
    Binding binding(session);
    binding.bind_input("x", rows({1, 2}, gpu(1)));
    binding.run();
    sim::reset_ledger();
    binding.run();
    binding.start();
    binding.wait();
    EXPECT_LEDGER("gemms:1", 2);
    for (const char* line : {"gemms:0", "peer_bytes", "host_to_device_bytes"}) {
      EXPECT_LEDGER(line, 0);
    }
    EXPECT_EQ(binding.output("y").memory_name(), "cuda:1");
    EXPECT_EQ(floats(binding.output("y")), (Floats{7, 10}));
  }
}

TEST_F(GpusOnCuda, CopiesBetweenGpusDoNotPassThroughTheHost) {
  const Tensor first = rows({1, 2}, gpu(0));
  const Tensor back = zeros(gpu(0));
  const Tensor second = zeros(gpu(1));
  sim::reset_ledger();
  const Transfers before = runtime::transfers();
  first.copy_to(second);
  Transfer::start(second, back).wait();
  EXPECT_EQ(runtime::transfers() - before, (Transfers{.device_to_device = 16}));
  EXPECT_LEDGER("peer_bytes", 16);
  EXPECT_LEDGER("device_to_host_bytes", 0);
  EXPECT_EQ(floats(back), (Floats{1, 2}));
}

TEST_F(GpusOnCuda, CopiesAndRunsAreOrderedAcrossGpus) {
  const Tensor first = zeros(gpu(0));
  const Tensor second = zeros(gpu(1));
  const Tensor between = zeros(gpu(1));
  const Tensor y = zeros(pinned(1));
  Binding on_second = bound(open("linear", {{"device", "cuda:1"}}), second, between);
  Binding on_first = bound(open("linear"), between, y);
  for (int step = 0; step < 3; ++step) {
    Transfer::start(rows(row_of(step), pinned(1)), first);
    Transfer::start(first, second);
    on_second.start();
    on_first.run();
    on_second.wait();
    EXPECT_EQ(floats(y), linear(linear(row_of(step))));
  }
}

TEST_F(GpusOnCuda, AStrictBindingRefusesAnotherGpusTensor) {
  Binding binding(open("linear"), {{"strict", true}});
  EXPECT_ERROR(binding.bind_input("x", zeros(gpu(1))), Code::kCopyRefused, "cuda:0", "cuda:1");
}

TEST_F(GpusOnSim, AnotherGpusStreamIsRefused) {
  const cuda::Stream of_the_first;
  EXPECT_ERROR(open("linear", {{"device", "cuda:1"}, of_the_first.option()}),
               Code::kInvalidArgument, "stream", "cuda:1");
  sim::excuse("recording an event on another GPU's stream");  // That is how it is found out.
}

TEST_F(GpusOnCuda, StateForksToAnotherGpu) {
  const Tensor y = zeros(gpu(1));
  Binding first = bound(open("state_rnn"), rows({1, 2}), zeros(gpu(0)));
  Binding second = bound(open("state_rnn", {{"device", "cuda:1"}}), rows({1, 2}), y);
  first.bind_state("h_out", "h_in");
  first.run();
  first.fork_state_into(second);
  second.run();
  EXPECT_EQ(floats(y), (Floats{30, 60}));
  EXPECT_EQ(second.output("h_out").memory_name(), "cuda:1");
}

TEST_F(GpusOnCuda, TheCurrentGpuIsCudasOwnAndChoosesWhatHasNoId) {
  device::set_current_gpu(1);
  EXPECT_EQ(cuda::current_gpu(), 1);
  EXPECT_EQ(Memory("cuda").name(), "cuda:1");
  EXPECT_EQ(Memory("cuda-pinned").name(), "cuda-pinned:1");
  EXPECT_EQ(open("linear", {{"device", "cuda"}}).describe().device, "cuda:1");
  EXPECT_EQ(std::async(std::launch::async, device::current_gpu).get(), 0);
  cuda::set_current_gpu(0);
  EXPECT_EQ(device::current_gpu(), 0);
  EXPECT_EQ(Memory("cuda").name(), "cuda:0");
}

TEST_F(GpusOnCuda, NoCallChangesTheCurrentGpu) {
  for (const int current : {0, 1}) {
    cuda::set_current_gpu(current);
    const auto expect_kept = [&](const char* what, const std::function<void()>& action) {
      action();
      EXPECT_EQ(cuda::current_gpu(), current) << what;
      cuda::set_current_gpu(current);
    };
    const int other = 1 - current;
    const Options there{{"device", "cuda:" + std::to_string(other)}};
    Session session;
    Binding binding;
    Tensor x;
    Tensor result;
    expect_kept("list", [] { (void)device::list(); });
    expect_kept("open", [&] { session = open("state_rnn", there); });
    expect_kept("fail to open", [&] { error_of([&] { open("truncated", there); }); });
    expect_kept("allocate", [&] { x = zeros(gpu(other), 1U << 20U); });
    expect_kept("create", [&] { x = rows({1, 2}, gpu(other)); });
    expect_kept("transfer", [&] { Transfer::start(x, zeros(pinned(other))).wait(); });
    expect_kept("slice", [&] { (void)x.slice(1, 0, 1); });
    expect_kept("create a binding", [&] { binding = Binding(session); });
    expect_kept("bind", [&] { binding.bind_input("x", x); });
    expect_kept("bind state", [&] { binding.bind_state("h_out", "h_in"); });
    expect_kept("run", [&] { binding.run(); });
    expect_kept("start", [&] { binding.start(); });
    expect_kept("wait", [&] { binding.wait(); });
    expect_kept("read", [&] { floats(result = binding.output("y")); });
    expect_kept("reorder", [&] { binding.reorder_state({0, 0}); });
    expect_kept("reset", [&] { binding.reset_state(); });
    expect_kept("statistics", [&] { (void)session.statistics(); });
    expect_kept("shrink", [&] { gpu(other).shrink(); });
    expect_kept("close the session", [&] { session.close(); });
    expect_kept("close the binding", [&] { binding.close(); });
    expect_kept("close the result", [&] { result.close(); });
    expect_kept("close a tensor", [&] { x.close(); });
  }
}

TEST_F(GpusOnSim, AGpuThatIsNotThereIsRefusedWithHowManyAre) {
  EXPECT_ERROR(gpu(2), Code::kDeviceUnavailable, "cuda:2", "2 GPU");
  EXPECT_ERROR(pinned(2), Code::kDeviceUnavailable, "2 GPU");
  EXPECT_ERROR(open("linear", {{"device", "cuda:7"}}), Code::kDeviceUnavailable, "cuda:7", "2 GPU");
  EXPECT_ERROR(device::set_current_gpu(2), Code::kDeviceUnavailable, "2 GPU");
  EXPECT_TRUE(error_of([] { device::set_current_gpu(-1); }));
  EXPECT_EQ(device::current_gpu(), 0);
}

}  // namespace
}  // namespace ortbind::test
