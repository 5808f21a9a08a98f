// Pools: bounded, and nothing of one caller reaches the next.
#include <chrono>
#include <cstdint>
#include <future>
#include <thread>
#include <vector>

#include "support/support.hpp"

namespace ortbind::test {
namespace {

using namespace std::chrono_literals;

class Pools : public testing::Test {
 protected:
  void SetUp() override {
    prototype_.bind_input("x", x_);
    prototype_.bind_output("y", y_);
  }

  Tensor x_ = rows({1, 2}, device_memory());
  Tensor y_ = rows({0, 0}, device_memory());
  Binding prototype_{open("linear")};
};

TEST_F(Pools, EachBindingHasItsOwnTensors) {
  const Pool pool(prototype_, 2);
  Binding first = pool.take();
  Binding second = pool.take();
  first.input("x").write(Floats{3, 4});
  x_.write(Floats{5, 6});
  first.run();
  second.run();
  EXPECT_EQ(floats(first.output("y")), linear({3, 4}));
  EXPECT_EQ(floats(second.output("y")), linear({1, 2}));
  EXPECT_EQ(floats(y_), (Floats{0, 0}));
}

TEST_F(Pools, TheNextCallerFindsABindingAsNew) {
  const Pool pool(prototype_, 1);
  for (int caller = 0; caller < 3; ++caller) {
    Binding binding = pool.take();
    EXPECT_EQ(binding.runs(), 0);
    EXPECT_EQ(binding.output_names(), Strings{"y"});
    EXPECT_EQ(floats(binding.input("x")), (Floats{1, 2}));
    binding.run();
    EXPECT_EQ(floats(binding.output("y")), linear({1, 2}));

    binding.input("x").write(Floats{3, 4});
    binding.bind_output("y", Memory::cpu());
    run_on(binding, rows(counting(6)));
    binding.set_timeout(1us);
  }
}

TEST_F(Pools, TheLastCallersResultsCannotBeRead) {
  const Pool pool(prototype_, 1);
  pool.take().run();
  const Binding binding = pool.take();
  Floats seen = {0, 0};
  (void)error_of([&] { seen = floats(binding.output("y")); });
  EXPECT_EQ(seen, (Floats{0, 0}));
}

TEST_F(Pools, TensorsThatACallerKeptAreItsOwn) {
  const Pool pool(prototype_, 1);
  Binding first = pool.take();
  first.run();
  const Tensor kept_input = first.input("x");
  const Tensor kept_output = first.output("y");
  first.close();

  Binding second = pool.take();
  second.input("x").write(Floats{3, 4});
  EXPECT_EQ(floats(kept_input), (Floats{1, 2}));
  kept_input.write(Floats{9, 9});
  second.run();
  EXPECT_EQ(floats(second.output("y")), linear({3, 4}));
  EXPECT_EQ(floats(kept_output), linear({1, 2}));
  EXPECT_ERROR(first.run(), Code::kClosed);
}

TEST_F(Pools, TakingAndGivingBackAllocatesNoTensor) {
  const Pool pool(prototype_, 1);
  pool.take().run();
  const std::int64_t allocations = runtime::allocations();
  pool.take().run();
  pool.take().run();
  EXPECT_EQ(runtime::allocations(), allocations);
}

TEST_F(Pools, TakingWaitsUntilOneIsBackOrTimeIsUp) {
  const Pool pool(prototype_, 1);
  Binding only = pool.take();
  EXPECT_ERROR(pool.take(0us), Code::kTimedOut);
  EXPECT_ERROR(pool.take(10ms), Code::kTimedOut);
  auto waiting = std::async(std::launch::async, [&pool] { pool.take().run(); });
  EXPECT_EQ(waiting.wait_for(50ms), std::future_status::timeout);
  only.start();
  only.close();
  only.close();
  waiting.get();
  only = pool.take(std::chrono::microseconds::max());
  EXPECT_ERROR(pool.take(0us), Code::kTimedOut);
}

TEST_F(Pools, ClosingWakesWaitersAndSparesBindingsThatAreOut) {
  const Pool pool(prototype_, 1);
  Binding out = pool.take();
  auto waiting = std::async(std::launch::async, [&pool] { (void)pool.take(); });
  EXPECT_EQ(waiting.wait_for(50ms), std::future_status::timeout);
  pool.close();
  prototype_.close();
  EXPECT_ERROR(waiting.get(), Code::kClosed);
  EXPECT_EQ(run_on(out, rows({3, 4})), linear({3, 4}));
}

TEST_F(Pools, ASizeBelowOneIsRefused) {
  EXPECT_ERROR(Pool(prototype_, 0), Code::kInvalidArgument, "0");
  EXPECT_ERROR(Pool(prototype_, -1), Code::kInvalidArgument, "-1");
}

TEST_F(Pools, SixteenThreadsShareThreeBindings) {
  const Pool pool(prototype_, 3);
  std::vector<std::jthread> threads;
  for (const float first : counting(16)) {
    threads.emplace_back([&pool, first] {
      for (int request = 0; request < 10; ++request) {
        Binding binding = pool.take();
        EXPECT_EQ(floats(binding.input("x")), (Floats{1, 2}));
        binding.input("x").write(counting(2, first));
        binding.run();
        EXPECT_EQ(floats(binding.output("y")), linear(counting(2, first)));
      }
    });
  }
}

TEST(PooledRuns, ABindingClosedDuringItsRunComesBackOnlyAfterIt) {
  Binding prototype(open_gated());
  prototype.bind_input("x", rows({1, 2}));
  const Pool pool(prototype, 1);
  Binding binding = pool.take();
  std::future<void> run;
  Gate gate;
  run = std::async(std::launch::async, [&binding] { binding.run(); });
  gate.await();
  binding.close();
  EXPECT_ERROR(pool.take(10ms), Code::kTimedOut);
  gate.open();
  run.get();
  EXPECT_ERROR(pool.take(10s).output("y"), Code::kInvalidState);
}

TEST(PooledState, ItStartsAnewForEachCaller) {
  Binding prototype(open("running_total"));
  prototype.bind_input("x", rows({1, 2}));
  prototype.bind_input("step", rows(counting(4)));
  prototype.bind_state("next_total", "total", rows(Floats(4, 10)));
  prototype.run();
  const Pool pool(prototype, 1);
  for (int caller = 0; caller < 2; ++caller) {
    Binding binding = pool.take();
    binding.run();
    EXPECT_EQ(floats(binding.input("total")), counting(4, 11));
  }
}

}  // namespace
}  // namespace ortbind::test
