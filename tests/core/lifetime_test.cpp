// No order of calls crashes, and nothing leaks silently.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "support/support.hpp"

namespace ortbind::test {
namespace {

/// Five related objects, each of which must work for as long as it is open.
class Family {
 public:
  static constexpr std::size_t kSize = 5;

  Family() {
    binding_.bind_input("x", input_);
    binding_.bind_output("y", memory_);
    binding_.run();
    result_ = binding_.output("y");
  }

  void close(std::size_t index) {
    const std::array<std::function<void()>, kSize> closers = {
        [&] { session_.close(); }, [&] { memory_.close(); }, [&] { input_.close(); },
        [&] { binding_.close(); }, [&] { result_.close(); }};
    closers.at(index)();
    closers.at(index)();
    closed_.at(index) = true;
  }

  void use_all() {
    const std::array<std::function<void()>, kSize> uses = {
        [&] { EXPECT_EQ(session_.inputs().at(0).name, "x"); },
        [&] { EXPECT_EQ(floats(rows({5, 6}, memory_)), (Floats{5, 6})); },
        [&] { EXPECT_EQ(floats(input_), (Floats{1, 2})); },
        [&] {
          binding_.run();
          const Floats y = floats(binding_.output("y"));
          EXPECT_EQ(y, linear({1, 2}));
        },
        [&] {
          const Floats y = floats(result_);
          EXPECT_EQ(y, linear({1, 2}));
        }};
    for (std::size_t index = 0; index < kSize; ++index) {
      if (closed_.at(index)) {
        EXPECT_TRUE(fails(uses.at(index), Code::kClosed)) << index;
      } else {
        uses.at(index)();
      }
    }
  }

 private:
  Session session_ = open("linear");
  Memory memory_ = session_.memory();
  Tensor input_ = rows({1, 2}, memory_);
  Binding binding_{session_};
  Tensor result_;
  std::array<bool, kSize> closed_{};
};

TEST(Closing, All120OrdersOfFiveRelatedObjectsWork) {
  const std::int64_t objects = runtime::live_objects();
  std::vector<std::size_t> order(Family::kSize);
  std::iota(order.begin(), order.end(), 0);
  int orders = 0;
  for (bool more = true; more; more = std::ranges::next_permutation(order).found) {
    SCOPED_TRACE(testing::PrintToString(order));
    Family family;
    for (const std::size_t index : order) {
      family.close(index);
      family.use_all();
    }
    ASSERT_EQ(runtime::live_objects(), objects);
    ++orders;
  }
  EXPECT_EQ(orders, 120);
}

TEST(Closing, AResultOutlivesItsSessionAndFeedsAnother) {
  Tensor result;
  {
    Binding binding(open("linear"));
    run_on(binding, rows(counting(1000)));
    result = binding.output("y");
  }
  Binding binding(open("linear"));
  EXPECT_EQ(run_on(binding, result), linear(linear(counting(1000))));
}

TEST(Closing, AStaleHandleNeverNamesANewObject) {
  const Tensor stale = rows({1, 2});
  stale.close();
  for (int i = 0; i < 5000; ++i) {
    const Tensor fresh = Tensor::scalar(i);
    stale.close();
    ASSERT_TRUE(fails([&] { (void)stale.shape(); }, Code::kClosed));
    ASSERT_EQ(fresh.item<int>(), i);
  }
}

TEST(Closing, AHandleOfAnotherKindIsRefusedAndStaysOpen) {
  const Session session = open("linear");
  const Tensor tensor = rows({1, 2});
  EXPECT_ERROR(check(ortbind_binding_run(session.handle())), Code::kInvalidArgument, "binding");
  EXPECT_ERROR(check(ortbind_session_close(tensor.handle())), Code::kInvalidArgument, "session");
  EXPECT_EQ(floats(tensor), (Floats{1, 2}));
}

TEST(Closing, AMovedFromObjectIsNotTakenForTheCpu) {
  Memory memory = device_memory();
  const Memory moved = std::move(memory);
  // NOLINTNEXTLINE(bugprone-use-after-move): the mistake under test
  EXPECT_TRUE(error_of([&] { rows({1, 2}, memory); }).has_value());
}

TEST(Closing, WrappedMemoryIsReleasedWhenItsLastUserIsDone) {
  auto owner = std::make_shared<Floats>(Floats{1, 2});
  const std::weak_ptr<Floats> watch = owner;
  Binding binding(open("linear"));
  float* const data = owner->data();
  const Tensor tensor =
      Tensor::wrap(Memory::cpu(), data, 8, kFloat, {2}, Access::kReadOnly, std::move(owner));
  binding.bind_input("x", tensor.reshape({1, 2}));
  tensor.close();
  binding.run();
  EXPECT_FALSE(watch.expired());
  binding.unbind_input("x");
  EXPECT_TRUE(watch.expired());
  EXPECT_EQ(floats(binding.output("y")), linear({1, 2}));
}

TEST(Closing, AReleaseFunctionMayCallBackIn) {
  Binding binding(open("linear"));
  Floats elements = {1, 2};
  const std::int64_t bytes = runtime::live_bytes();
  binding.bind_input("x", Tensor::wrap(Memory::cpu(), elements.data(), 8, kFloat, {1, 2},
                                       Access::kReadOnly, std::make_shared<Tensor>(rows({3, 4}))));
  binding.clear_inputs();
  EXPECT_EQ(runtime::live_bytes(), bytes);
}

TEST(Closing, AViewKeepsItsMemory) {
  const View<float> view = rows({1, 2}).view<float>();
  const Tensor other = rows({3, 4});
  EXPECT_EQ(Floats(view.begin(), view.end()), (Floats{1, 2}));
}

TEST(LiveCounts, BytesAreFreedWithTheirLastUser) {
  for (const Memory& memory : all_memories()) {
    SCOPED_TRACE(memory.name());
    const std::int64_t objects = runtime::live_objects();
    const std::int64_t bytes = runtime::live_bytes();
    const Buffer buffer = Buffer::allocate(memory, 1024);
    const Tensor tensor = buffer.tensor(kFloat, {4});
    const Tensor shared = tensor.retain();
    buffer.close();
    tensor.close();
    EXPECT_GT(runtime::live_objects(), objects);
    EXPECT_EQ(runtime::live_bytes(), bytes + 1024);
    EXPECT_EQ(memory.statistics().at("live_bytes"), 1024);
    shared.close();
    EXPECT_EQ(runtime::live_objects(), objects);
    EXPECT_EQ(runtime::live_bytes(), bytes);
  }
}

TEST(LiveCounts, WhatOnlyABindingHoldsStillCounts) {
  const std::int64_t objects = runtime::live_objects();
  const std::int64_t bytes = runtime::live_bytes();
  Binding binding(open("linear"));
  EXPECT_GE(runtime::live_objects(), objects + 2);
  run_on(binding, rows(counting(256), device_memory()));
  EXPECT_EQ(runtime::live_bytes(), bytes + 2048);
  binding.clear_inputs();
  EXPECT_EQ(runtime::live_bytes(), bytes + 1024);
  binding.clear_outputs();
  EXPECT_EQ(runtime::live_bytes(), bytes);
}

TEST(LiveCounts, RunsOfChangingShapesDoNotPileUp) {
  Binding binding(open("linear"));
  binding.bind_output("y", Memory::cpu());
  const auto cycle = [&binding] {
    for (const std::int64_t count : {2, 64, 0, 8}) {
      run_on(binding, rows(counting(count)));
    }
    return Longs{runtime::live_objects(), runtime::live_bytes()};
  };
  const Longs settled = cycle();
  for (int i = 0; i < 10; ++i) {
    EXPECT_EQ(cycle(), settled);
  }
}

TEST(MemoryLimit, AllocationsPastItFailUntilThereIsRoom) {
  for (const Memory& memory : all_memories()) {
    SCOPED_TRACE(memory.name());
    memory.set_limit(1024);
    const Tensor first = Tensor::allocate(memory, kFloat, {192});
    EXPECT_EQ(memory.statistics().at("limit"), 1024);
    EXPECT_ERROR(Tensor::allocate(memory, kFloat, {128}), Code::kOutOfMemory, "1024");
    EXPECT_ERROR(first.clone(memory), Code::kOutOfMemory);
    EXPECT_EQ(Tensor::allocate(memory, kFloat, {64}).size(), 64);
    first.close();
    EXPECT_EQ(Tensor::allocate(memory, kFloat, {256}).size(), 256);
    memory.set_limit(0);
    memory.shrink();
    EXPECT_EQ(Tensor::allocate(memory, kFloat, {512}).size(), 512);
    EXPECT_ERROR(memory.set_limit(-1), Code::kInvalidArgument);
  }
}

}  // namespace
}  // namespace ortbind::test
