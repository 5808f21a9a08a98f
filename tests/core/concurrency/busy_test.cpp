// A binding serves one run at a time, which can be cancelled, timed out or closed.
#include <chrono>
#include <cstdint>
#include <functional>
#include <future>
#include <initializer_list>
#include <thread>
#include <utility>

#include "support/support.hpp"

namespace ortbind::test {
namespace {

using namespace std::chrono_literals;

/// Long enough for a thread that should be blocked to show that it is not.
constexpr auto kMoment = 50ms;

template <class Result>
bool is_blocked(const std::future<Result>& future) {
  return future.wait_for(kMoment) == std::future_status::timeout;
}

std::future<void> in_background(std::function<void()> action) {
  return std::async(std::launch::async, std::move(action));
}

/// Whether the device does one thing at a time, so that a copy waits for a run in progress.
bool is_serial() { return test_device() == "webgpu"; }

class SlowRun : public testing::Test {
 protected:
  void SetUp() override {
    binding_.bind_input("x", x_);
    binding_.bind_output("y", y_);
  }

  void expect_busy() {
    for (const auto& call : std::initializer_list<std::function<void()>>{
             [&] { binding_.run(); }, [&] { binding_.start(); },
             [&] { binding_.bind_input("x", x_); }, [&] { binding_.bind_output("y", y_); },
             [&] { binding_.bind_output("y", Memory::cpu()); }, [&] { binding_.unbind_input("x"); },
             [&] { binding_.clear_inputs(); }, [&] { binding_.clear_outputs(); },
             [&] { (void)binding_.output("y"); }, [&] { (void)binding_.input("x"); },
             [&] { (void)binding_.output_names(); }, [&] { (void)binding_.transfers(); },
             [&] { binding_.set_timeout(1s); }, [&] { binding_.reset_state(); },
             [&] { binding_.fork_state_into(other_); }, [&] { const Pool pool(binding_, 1); }}) {
      EXPECT_TRUE(fails(call, Code::kBusy));
    }
  }

  void expect_working() {
    x_.write(Floats{3, 4});
    binding_.run();
    EXPECT_EQ(floats(y_), linear({3, 4}));
  }

  Session session_ = open_gated();
  Tensor x_ = rows({1, 2}, device_memory());
  Tensor y_ = rows({0, 0}, device_memory());
  Binding binding_{session_};
  Binding other_{session_};
  std::future<void> run_;
};

TEST_F(SlowRun, ItsBindingIsBusyForOtherThreads) {
  Gate gate;
  run_ = in_background([&] { binding_.run(); });
  gate.await();
  expect_busy();
  gate.open();
  run_.get();
  EXPECT_EQ(floats(y_), linear({1, 2}));
  expect_working();
}

TEST_F(SlowRun, AStartedOneIsBusyUntilItIsWaitedFor) {
  binding_.start();
  std::this_thread::sleep_for(kMoment);
  expect_busy();
  EXPECT_ERROR(floats(y_), Code::kBusy);
  binding_.wait();
  binding_.wait();
  EXPECT_EQ(floats(y_), linear({1, 2}));
  EXPECT_EQ(binding_.runs(), 1);
}

TEST_F(SlowRun, ItsInputsCanBeReadButNotWrittenAndItsOutputsNeither) {
  const Tensor other = rows({5, 6});
  Gate gate;
  binding_.start();
  gate.await();
  if (!is_serial()) {
    EXPECT_EQ(floats(x_), (Floats{1, 2}));
  }
  EXPECT_ERROR(x_.write(Floats{0, 0}), Code::kBusy);
  EXPECT_ERROR(x_.reshape({2}).write(Floats{0, 0}), Code::kBusy);
  EXPECT_ERROR(other.copy_to(x_), Code::kBusy);
  EXPECT_ERROR(Transfer::start(other, x_), Code::kBusy);
  EXPECT_ERROR(y_.write(Floats{0, 0}), Code::kBusy);
  EXPECT_ERROR(floats(y_), Code::kBusy);
  EXPECT_ERROR(y_.copy_to(other), Code::kBusy);
  EXPECT_ERROR(y_.clone(Memory::cpu()), Code::kBusy);
  EXPECT_ERROR(y_.slice(0, 0, 1), Code::kBusy);
  EXPECT_ERROR(Sequence::of({y_}), Code::kBusy);
  gate.open();
  binding_.wait();
  EXPECT_EQ(floats(y_), linear({1, 2}));
  EXPECT_EQ(floats(other), (Floats{5, 6}));
  other.copy_to(x_);
}

TEST_F(SlowRun, AnotherRunThatReadsItsOutputIsOrderedAfterIt) {
  Binding started(open("linear"));
  Binding called(open("linear"));
  started.bind_input("x", y_);
  called.bind_input("x", y_);
  Gate gate;
  binding_.start();
  gate.await();
  started.start();
  run_ = in_background([&] { called.run(); });
  EXPECT_TRUE(is_blocked(run_));
  gate.open();
  run_.get();
  started.wait();
  EXPECT_EQ(floats(started.output("y")), linear(linear({1, 2})));
  EXPECT_EQ(floats(called.output("y")), linear(linear({1, 2})));
  binding_.wait();
}

TEST_F(SlowRun, AnotherRunThatReadsItsOutputFailsWithIt) {
  Binding next(open("linear"));
  next.bind_input("x", y_);
  Gate::fail_next();
  binding_.start();
  EXPECT_ERROR(next.run(), Code::kFailed, "was to write an input");
  EXPECT_ERROR(next.run(), Code::kFailed, "was to write an input");
  EXPECT_ERROR(binding_.wait(), Code::kFailed);
  binding_.start();
  next.run();
  binding_.wait();
  EXPECT_EQ(floats(next.output("y")), linear(linear({1, 2})));
}

TEST_F(SlowRun, AStartedRunThatReadsItsOutputFailsWithItWhoeverIsWaitedForFirst) {
  Binding next(open("linear"));
  next.bind_input("x", y_);
  for (int round = 0; round < 50; ++round) {
    Gate::fail_next();
    binding_.start();
    next.start();
    EXPECT_ERROR(binding_.wait(), Code::kFailed);
    EXPECT_ERROR(next.wait(), Code::kFailed, "was to write an input");
  }
}

TEST_F(SlowRun, MakingOrTakingABindingDoesNotWaitForIt) {
  const Binding prototype(session_);
  const Pool pool(prototype, 1);
  Binding used = pool.take();
  run_on(used, rows({1, 2}));
  used.close();
  Gate gate;
  binding_.start();
  gate.await();
  run_ = in_background([&] {
    const Binding made(session_);
    const Binding taken = pool.take();
  });
  EXPECT_EQ(run_.wait_for(20s), std::future_status::ready);
  gate.open();
  run_.get();
  binding_.wait();
}

TEST_F(SlowRun, AnotherRunThatWritesWhatItUsesIsOrderedAfterIt) {
  Binding other(open("linear"));
  other.bind_input("x", rows({5, 6}));
  other.bind_output("y", y_);
  Gate gate;
  binding_.start();
  gate.await();
  run_ = in_background([&] { other.run(); });
  EXPECT_TRUE(is_blocked(run_));
  gate.open();
  run_.get();
  binding_.wait();
  EXPECT_EQ(floats(y_), linear({5, 6}));
}

TEST_F(SlowRun, OtherBindingsOfItsSessionRunAtTheSameTime) {
  other_.bind_input("x", x_);
  Gate gate;
  binding_.start();
  other_.start();
  gate.await(is_serial() ? 1 : 2);
  gate.open();
  other_.wait();
  EXPECT_EQ(floats(other_.output("y")), linear({1, 2}));
}

TEST_F(SlowRun, CancellingStopsItAndTheBindingWorksAgain) {
  for (const bool started : {false, true}) {
    Gate gate;
    run_ = in_background([&] {
      if (started) {
        binding_.start();
        binding_.wait();
      } else {
        binding_.run();
      }
    });
    gate.await();
    binding_.cancel();
    gate.open();
    EXPECT_ERROR(run_.get(), Code::kCancelled);
    EXPECT_ERROR(binding_.output("y"), Code::kInvalidState);
    expect_working();
  }
  EXPECT_EQ(binding_.runs(), 2);
}

TEST_F(SlowRun, ACancelWithNoRunDoesNotReachTheNextOne) {
  binding_.cancel();
  expect_working();
}

TEST_F(SlowRun, OneThatWaitsForAnotherCanBeCancelled) {
  Binding reader(open("linear"));
  reader.bind_input("x", y_);
  Gate gate;
  binding_.start();
  gate.await();
  reader.start();
  reader.cancel();
  run_ = in_background([&] { reader.wait(); });
  EXPECT_EQ(run_.wait_for(10s), std::future_status::ready);
  gate.open();
  EXPECT_ERROR(run_.get(), Code::kCancelled);
}

TEST_F(SlowRun, ATimeOutStopsItAndTheBindingWorksAgain) {
  binding_.set_timeout(20ms);
  Gate gate;
  binding_.start();
  std::this_thread::sleep_for(300ms);
  gate.open();
  EXPECT_ERROR(binding_.wait(), Code::kTimedOut);
  binding_.set_timeout(std::chrono::microseconds::max());
  expect_working();
  binding_.set_timeout(0us);
  expect_working();
}

TEST_F(SlowRun, ClosingEverythingUnderItFreesAllWhenItEnds) {
  const Tensor result = y_.retain();
  const std::int64_t bytes = runtime::live_bytes();
  Gate gate;
  run_ = in_background([&] { binding_.run(); });
  gate.await();
  binding_.close();
  session_.close();
  x_.close();
  y_.close();
  EXPECT_GE(runtime::live_bytes(), bytes);
  EXPECT_ERROR(binding_.run(), Code::kClosed);
  gate.open();
  run_.get();
  EXPECT_EQ(runtime::live_bytes(), result.size_bytes());
  EXPECT_EQ(floats(result), linear({1, 2}));
}

TEST_F(SlowRun, ClosingItsBindingWaitsForAStartedOne) {
  Gate gate;
  binding_.start();
  gate.await();
  run_ = in_background([&] { binding_.close(); });
  EXPECT_TRUE(is_blocked(run_));
  gate.open();
  run_.get();
  EXPECT_EQ(floats(y_), linear({1, 2}));
}

TEST_F(SlowRun, TwoThreadsMayWaitForIt) {
  Gate gate;
  binding_.start();
  run_ = in_background([&] { binding_.wait(); });
  auto second = in_background([&] { binding_.wait(); });
  EXPECT_TRUE(is_blocked(run_));
  EXPECT_TRUE(is_blocked(second));
  gate.open();
  run_.get();
  second.get();
  EXPECT_EQ(binding_.runs(), 1);
  expect_working();
}

TEST(StartedRuns, MemoryThatIsOnlySureDuringCallsIsRefused) {
  Floats elements = {1, 2};
  const Shape shape = {1, 2};
  ortbind_value handle = 0;
  check(ortbind_tensor_wrap(0, elements.data(), 8, ORTBIND_TYPE_FLOAT32, shape.data(), 2,
                            ORTBIND_FLAG_CALL_SCOPED, nullptr, nullptr, &handle));
  const Tensor scoped(kAdopt, handle);
  Binding binding(open("linear"));
  binding.bind_input("x", scoped.reshape({1, 2}));
  EXPECT_ERROR(binding.start(), Code::kInvalidArgument, "'x'");
  EXPECT_ERROR(scoped.export_dlpack(), Code::kInvalidArgument);
  EXPECT_EQ(run_on(binding, scoped), linear({1, 2}));
}

TEST(EndlessRunsOnCpu, TheyAreStoppedInsideALoop) {
  Binding binding(open("slow"));
  const Tensor steps = Tensor::scalar(std::int64_t{1} << 60);
  binding.bind_input("x", Tensor::of(Floats{1}));
  binding.bind_input("steps", steps);
  binding.start();
  binding.cancel();
  EXPECT_ERROR(binding.wait(), Code::kCancelled);
  binding.set_timeout(10ms);
  EXPECT_ERROR(binding.run(), Code::kTimedOut);
  binding.set_timeout(1h);
  steps.write(Longs{5});
  binding.run();
  EXPECT_EQ(floats(binding.output("y")), Floats{6});
}

}  // namespace
}  // namespace ortbind::test
