// No hidden copy and no silent fallback.
#include <algorithm>
#include <cstdint>
#include <string>

#include "support/support.hpp"

namespace ortbind::test {
namespace {

/// How a copy of so many bytes between two memories is counted.
Transfers copy_of(std::int64_t bytes, const Memory& from, const Memory& to) {
  if (from.is_host_accessible()) {
    return to.is_host_accessible() ? Transfers{.host_to_host = bytes}
                                   : Transfers{.host_to_device = bytes};
  }
  return to.is_host_accessible() ? Transfers{.device_to_host = bytes}
                                 : Transfers{.device_to_device = bytes};
}

TEST(CountedCopies, EachCopyBetweenTensorsCountsOnce) {
  for (const Memory& from : all_memories()) {
    for (const Memory& to : all_memories()) {
      SCOPED_TRACE(testing::Message() << from.name() << " to " << to.name());
      const Tensor source = rows(counting(6), from);
      const Tensor target = rows(Floats(6), to);
      const Transfers expected = copy_of(24, from, to);
      EXPECT_EQ(copied_by([&] { source.copy_to(target); }), expected);
      EXPECT_EQ(floats(target), counting(6));
      EXPECT_EQ(copied_by([&] { (void)source.clone(to); }), expected);
      source.write(counting(6, 7));
      EXPECT_EQ(copied_by([&] { Transfer::start(source, target).wait(); }), expected);
      EXPECT_EQ(floats(target), counting(6, 7));
    }
  }
}

TEST(CountedCopies, WritesAndReadsCount) {
  const Memory host = Memory::cpu();
  for (const Memory& memory : all_memories()) {
    SCOPED_TRACE(memory.name());
    const Tensor tensor = rows(Floats(6), memory);
    EXPECT_EQ(copied_by([&] { tensor.write(counting(6)); }), copy_of(24, host, memory));
    EXPECT_EQ(copied_by([&] { floats(tensor); }), copy_of(24, memory, host));
  }
}

TEST(CountedCopies, ReshapesBuffersAndWrappingCopyNothing) {
  Floats elements(6);
  const Tensor tensor = rows(elements, device_memory());
  const Buffer buffer = Buffer::allocate(device_memory(), 24);
  EXPECT_EQ(copied_by([&] { (void)tensor.reshape({6}); }), Transfers{});
  EXPECT_EQ(copied_by([&] { (void)buffer.tensor(kFloat, {6}); }), Transfers{});
  EXPECT_EQ(copied_by([&] { (void)Tensor::wrap(elements, {6}); }), Transfers{});
}

TEST(CountedCopies, RunsOnTheDevicesOwnTensorsCopyNothing) {
  Binding binding(open("linear"), {{"strict", true}});
  const Tensor x = rows({1, 2}, device_memory());
  const Tensor y = rows({0, 0}, device_memory());
  const Transfers copied = copied_by([&] {
    binding.bind_input("x", x);
    binding.run();
    binding.bind_output("y", y);
    binding.run();
  });
  EXPECT_EQ(copied, Transfers{});
  EXPECT_EQ(binding.transfers(), Transfers{});
  EXPECT_EQ(floats(y), linear({1, 2}));
}

TEST(CountedCopiesOnDevice, ARunCountsWhatItStagesForTheBindingAndTheProcess) {
  const Session session = open("linear");
  const Binding idle(session);
  Binding binding(session);
  binding.bind_input("x", rows(counting(6)));
  binding.bind_output("y", Memory::cpu());
  EXPECT_EQ(copied_by([&] { binding.run(); }), (Transfers{24, 24}));
  binding.bind_output("y", rows(Floats(6)));
  EXPECT_EQ(copied_by([&] { binding.run(); }), (Transfers{24, 24}));
  EXPECT_EQ(binding.transfers(), (Transfers{48, 48}));
  EXPECT_EQ(idle.transfers(), Transfers{});
}

TEST(CountedCopiesOnDevice, StagingTensorsAreKept) {
  Binding binding(open("linear"));
  binding.bind_output("y", rows({0, 0}));
  run_on(binding, rows({1, 2}));
  const Tensor other = rows({3, 4});
  const std::int64_t allocations = runtime::allocations();
  binding.run();
  EXPECT_EQ(run_on(binding, other), linear({3, 4}));
  EXPECT_EQ(runtime::allocations(), allocations);
}

TEST(CountedCopiesOnDevice, APartialReadMovesOnlyItsPart) {
  const Tensor tensor = rows(counting(1000), device_memory());
  Floats part(3);
  const Transfers copied = copied_by([&] { tensor.read(part, 500); });
  EXPECT_EQ(part, counting(3, 501));
  EXPECT_EQ(copied.device_to_host, 12);
}

TEST(StrictOnDevice, WhatNeedsACopyIsRefusedWhenItIsBound) {
  Binding binding(open("linear"), {{"strict", true}});
  const Tensor on_host = rows({1, 2});
  const std::string device(device_memory().name());
  EXPECT_ERROR(binding.bind_input("x", on_host), Code::kCopyRefused, "'x'", "cpu", device);
  EXPECT_ERROR(binding.bind_output("y", on_host), Code::kCopyRefused, "'y'", "cpu", device);
  EXPECT_ERROR(binding.bind_output("y", Memory::cpu()), Code::kCopyRefused, "'y'");
  EXPECT_EQ(run_on(binding, on_host.clone(device_memory())), linear({1, 2}));
  EXPECT_EQ(binding.transfers(), Transfers{});
}

TEST(StrictOnDevice, AnInputThatTheModelWantsOnTheHostMustBeThere) {
  Binding binding(open("reshape"), {{"strict", true}});
  EXPECT_ERROR(binding.bind_input("shape", Tensor::of(Longs{2}, {1}, device_memory())),
               Code::kCopyRefused, "'shape'");
  binding.bind_input("shape", Tensor::of(Longs{2}));
  EXPECT_EQ(run_on(binding, rows({1, 2}, device_memory())), (Floats{1, 2}));
}

TEST(Strict, AnOutputThatIsAnInputNeedsACopy) {
  Binding binding(open("passthrough"), {{"strict", true}});
  binding.bind_input("x", rows({1, 2}, device_memory()));
  EXPECT_ERROR((binding.bind_output("x", device_memory()), binding.run()), Code::kCopyRefused,
               "'x'");
}

TEST(Devices, TheListAgreesWithWhatOpens) {
  const auto devices = device::list();
  const auto available = [&devices](const std::string& name) {
    return std::ranges::any_of(devices, [&name](const device::Description& each) {
      return each.name == name && each.available;
    });
  };
  EXPECT_TRUE(available("cpu"));
  EXPECT_TRUE(available(test_device()));
  for (const device::Description& each : devices) {
    SCOPED_TRACE(each.name);
    EXPECT_NE(each.detail, "");
    if (!each.available) {
      EXPECT_ERROR(open("linear", {{"device", each.name}}), Code::kDeviceUnavailable);
      EXPECT_ERROR(Memory(each.name), Code::kDeviceUnavailable);
    }
  }
}

TEST(DevicesOnCpu, CudaIsNotQuietlyReplacedByTheCpu) {
  EXPECT_ERROR(open("linear", {{"device", "cuda"}}), Code::kDeviceUnavailable, "CUDA", "Install");
  EXPECT_ERROR(Memory("cuda:0"), Code::kDeviceUnavailable, "CUDA");
  EXPECT_ERROR(Memory("cuda-pinned"), Code::kDeviceUnavailable, "CUDA");
  EXPECT_ERROR(device::current_gpu(), Code::kDeviceUnavailable, "CUDA");
}

TEST(DevicesOnCpu, AMalformedNameIsRefused) {
  EXPECT_ERROR(open("linear", {{"device", "gpu"}}), Code::kInvalidArgument, "'gpu'", "cuda");
  for (const char* name :
       {"", ":", "cuda:", "cuda:-1", "cuda:x", "cuda:0:0", "cuda:99999999999", " cpu", "cpu:1"}) {
    EXPECT_TRUE(error_of([name] { (void)Memory(name); }).has_value()) << name;
  }
}

TEST(Devices, AutoSaysWhatItChoseAndWhy) {
  const Session session = open("linear", {{"device", "auto"}});
  const Session::Description description = session.describe();
  EXPECT_NE(description.device_reason, "");
  EXPECT_EQ(Memory(description.device).name(), session.memory().name());
  Binding binding(session);
  EXPECT_EQ(run_on(binding, rows({1, 2})), linear({1, 2}));
  EXPECT_EQ(open("linear").describe().device_reason, "");
}

}  // namespace
}  // namespace ortbind::test
