// What stays on the GPU, and whether ortbind's counters tell the truth about what does not.
#include <functional>

#include "cuda/cuda.hpp"

namespace ortbind::test {
namespace {

using ResidencyOnCuda = CudaTest;
using ResidencyOnSim = CudaTest;

// After a few steps of warming up, 1,000 more copy nothing, allocate nothing from the driver and
// never wait for the whole device.
void expect_quiet_loop(const std::function<void()>& step) {
  for (int i = 0; i < 3; ++i) {
    step();
  }
  sim::reset_ledger();
  const Transfers before = runtime::transfers();
  for (int i = 0; i < 1000; ++i) {
    step();
  }
  EXPECT_EQ(runtime::transfers() - before, Transfers{});
  for (const char* line : {"host_to_device_bytes", "device_to_host_bytes", "device_to_device_bytes",
                           "allocations", "device_waits", "implicit_device_waits"}) {
    EXPECT_LEDGER(line, 0);
  }
}

// The action copies, and ortbind counts exactly the bytes that CUDA saw.
void expect_counted(const char* what, const std::function<void()>& action) {
  SCOPED_TRACE(what);
  sim::reset_ledger();
  const Transfers before = runtime::transfers();
  action();
  Transfers counted = runtime::transfers() - before;
  counted.host_to_host = 0;  // CUDA has no part in those.
  EXPECT_GT(counted.total(), 0);
  EXPECT_EQ(counted, sim::transfers());
}

TEST_F(ResidencyOnCuda, RunsOnDeviceTensorsCopyNothing) {
  const Tensor y = zeros(gpu());
  Binding binding = bound(open("linear"), rows({1, 2}, gpu()), y);
  expect_quiet_loop([&] { binding.run(); });
  EXPECT_LEDGER("gemms", 1000);
  EXPECT_EQ(floats(y), (Floats{7, 10}));
}

TEST_F(ResidencyOnCuda, StartedRunsCopyNothing) {
  const Tensor y = zeros(gpu());
  Binding binding = bound(open("linear"), rows({1, 2}, gpu()), y);
  expect_quiet_loop([&] {
    binding.start();
    binding.wait();
  });
  EXPECT_EQ(floats(y), (Floats{7, 10}));
}

TEST_F(ResidencyOnCuda, SessionsThatShareATensorCopyNothing) {
  const Tensor between = zeros(gpu());
  const Tensor y = zeros(gpu());
  Binding first = bound(open("linear"), rows({1, 2}, gpu()), between);
  Binding second = bound(open("linear_fixed"), between, y);
  expect_quiet_loop([&] {
    first.run();
    second.run();
  });
  EXPECT_LEDGER("gemms", 2000);
  EXPECT_EQ(floats(y), (Floats{37, 54}));
}

TEST_F(ResidencyOnCuda, OneSessionsResultFeedsAnotherWithNoCopy) {
  Binding first(open("linear"));
  Binding second(open("linear_fixed"));
  first.bind_input("x", rows({1, 2}, gpu()));
  expect_quiet_loop([&] {
    first.run();
    second.bind_input("x", first.output("y"));
    second.run();
  });
  EXPECT_EQ(second.output("y").memory_name(), "cuda:0");
  EXPECT_EQ(floats(second.output("y")), (Floats{37, 54}));
}

TEST_F(ResidencyOnCuda, StateNeverLeavesTheGpu) {
  Binding binding = bound(open("running_total"), rows({1, 2}, gpu()), zeros(gpu()));
  binding.bind_input("step", rows({1, 1, 2, 2}, gpu()));
  binding.bind_state("next_total", "total");
  binding.run();
  sim::reset_ledger();
  for (int i = 1; i < 1000; ++i) {
    binding.run();
  }
  for (const char* line : {"host_to_device_bytes", "device_to_host_bytes", "device_waits"}) {
    EXPECT_LEDGER(line, 0);
  }
  EXPECT_EQ(binding.transfers(), Transfers{});
  EXPECT_EQ(floats(binding.output("next_total")), (Floats{1000, 1000, 2000, 2000}));
}

TEST_F(ResidencyOnCuda, HostTensorsCostOneCopyEachWayAndNoWholeDeviceWait) {
  for (const Memory& host : {Memory::cpu(), pinned()}) {
    const Tensor x = zeros(host);
    const Tensor y = zeros(host);
    Binding binding = bound(open("linear"), x, y);
    binding.run();
    sim::reset_ledger();
    for (int step = 0; step < 10; ++step) {
      x.write(row_of(step));
      binding.run();
      EXPECT_EQ(floats(y), linear(row_of(step)));
    }
    EXPECT_LEDGER("host_to_device_bytes", 80);
    EXPECT_LEDGER("device_to_host_bytes", 80);
    EXPECT_LEDGER("allocations", 0);
    EXPECT_LEDGER("device_waits", 0);
    EXPECT_EQ(binding.transfers(), (Transfers{.host_to_device = 88, .device_to_host = 88}));
  }
}

TEST_F(ResidencyOnCuda, AStrictBindingTakesPinnedMemoryForAnotherDevice) {
  Binding binding(open("linear"), {{"strict", true}});
  EXPECT_ERROR(binding.bind_input("x", zeros(pinned())), Code::kCopyRefused, "x", "cuda-pinned:0");
  EXPECT_EQ(run_on(binding, rows({1, 2}, gpu())), (Floats{7, 10}));
}

TEST_F(ResidencyOnSim, TheCountersOfTensorsAgreeWithTheLedger) {
  const Tensor x = zeros(gpu(), 8);
  const Tensor half = Tensor::allocate(gpu(), ElementType::kFloat16, {16});
  const Tensor staged = zeros(pinned(), 8);
  expect_counted("create", [&] { rows(counting(6), gpu()); });
  expect_counted("write", [&] { x.write(counting(16)); });
  expect_counted("read", [&] { floats(x); });
  expect_counted("read a part", [&] { (void)x.to_vector<float>(3, 2); });
  EXPECT_LEDGER("device_to_host_bytes", 8);
  expect_counted("write converted", [&] { half.write(counting(16)); });
  EXPECT_LEDGER("host_to_device_bytes", 32);
  expect_counted("read converted", [&] { floats(half); });
  expect_counted("clone", [&] { (void)x.clone(gpu()); });
  expect_counted("clone to another GPU", [&] { (void)x.clone(gpu(1)); });
  expect_counted("slice rows", [&] { (void)x.slice(0, 2, 5); });
  expect_counted("slice a column", [&] { (void)x.slice(1, 1, 2); });
  expect_counted("copy", [&] { x.copy_to(staged); });
  expect_counted("transfer", [&] { Transfer::start(staged, x).wait(); });
}

TEST_F(ResidencyOnSim, TheCountersOfRunsAgreeWithTheLedger) {
  Binding binding(open("linear"));
  for (const Memory& memory : {Memory::cpu(), pinned(), gpu(1)}) {
    SCOPED_TRACE(memory.name());
    binding.bind_input("x", rows(counting(6), memory));
    binding.bind_output("y", zeros(memory, 3));
    expect_counted("into a tensor", [&] { binding.run(); });
    binding.bind_output("y", memory);
    expect_counted("into a memory", [&] { binding.run(); });
    EXPECT_EQ(binding.output("y").memory(), memory);
    EXPECT_EQ(floats(binding.output("y")), linear(counting(6)));
  }
}

TEST_F(ResidencyOnSim, TheCountersOfStateAgreeWithTheLedger) {
  const Session session = open("state_rnn");
  Binding binding = bound(session, rows(counting(4), gpu()), zeros(gpu(), 2));
  Binding other(session);
  expect_counted("start", [&] { binding.bind_state("h_out", "h_in", rows(counting(4))); });
  binding.run();
  expect_counted("read", [&] { (void)binding.output("h_out"); });
  expect_counted("reorder", [&] { binding.reorder_state({1, 0}); });
  expect_counted("fork", [&] { binding.fork_state_into(other); });
  expect_counted("reset", [&] { binding.reset_state(); });
}

}  // namespace
}  // namespace ortbind::test
