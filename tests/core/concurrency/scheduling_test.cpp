// A run that waits holds no thread, can be ended at once, and has an outcome of its own.
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <future>
#include <iterator>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "support/support.hpp"

namespace ortbind::test {
namespace {

using namespace std::chrono_literals;

/// A time that no correct run comes near. It turns a hang into a failure.
constexpr auto kPatience = 60s;

std::ptrdiff_t thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

Binding chained(const Session& session, const Tensor& x, const Tensor& y) {
  Binding binding(session);
  binding.bind_input("x", x);
  binding.bind_output("y", y);
  return binding;
}

/// A producer that writes `shared_` by way of the gate, for other runs to wait for.
class WaitingRuns : public testing::Test {
 protected:
  [[nodiscard]] Binding reader() const {
    Binding binding(session_);
    binding.bind_input("x", shared_);
    return binding;
  }

  /// Whether a run ends while the test goes on holding up the producer.
  [[nodiscard]] bool ends(const Completion& completion) const {
    completion.notify(queue_, 1);
    return queue_.poll(kPatience).has_value();
  }

  Session session_ = open("linear");
  Session gated_ = open_gated();
  Tensor shared_ = rows({0, 0});
  Binding producer_ = chained(gated_, rows({1, 2}), shared_);
  CompletionQueue queue_ = CompletionQueue::create();
};

TEST_F(WaitingRuns, HundredsOfReadersAndAWriterThatRestartAtOnceAllGoOn) {
  constexpr std::size_t kReaders = 600;
  constexpr int kRounds = 3;
  std::vector<Binding> bindings;
  bindings.push_back(std::move(producer_));
  while (bindings.size() <= kReaders) {
    bindings.push_back(reader());
  }
  std::vector<int> rounds(bindings.size());
  const auto start = [&](std::size_t index) {
    ++rounds[index];
    bindings[index].submit().notify(queue_, static_cast<std::int64_t>(index));
  };
  for (std::size_t index = 0; index < bindings.size(); ++index) {
    start(index);
  }
  for (std::size_t ended = 0; ended < bindings.size() * kRounds; ++ended) {
    const auto index = static_cast<std::size_t>(queue_.poll(kPatience).value_or(-1));
    ASSERT_LT(index, bindings.size());
    bindings[index].wait();
    if (rounds[index] < kRounds) {
      start(index);
    }
  }
  EXPECT_EQ(floats(bindings.back().output("y")), linear(linear({1, 2})));
}

TEST_F(WaitingRuns, TenThousandUseNoMoreThreadsThanTen) {
  if (!std::filesystem::exists("/proc/self/task")) {
    GTEST_SKIP() << "threads are counted on Linux only";
  }
  std::vector<Binding> readers;
  const auto start_until = [&](std::size_t count) {
    while (readers.size() < count) {
      readers.emplace_back(reader()).start();
    }
    return thread_count();
  };
  const Gate gate;
  producer_.start();
  gate.await();
  const std::ptrdiff_t with_ten = start_until(10);
  EXPECT_LE(start_until(10'000), with_ten);
  for (Binding& binding : readers) {
    binding.cancel();
    ASSERT_TRUE(fails([&] { binding.wait(); }, Code::kCancelled));
  }
}

TEST_F(WaitingRuns, TheyDoNotHoldUpAnUnrelatedRun) {
  // On the CPU, since WebGPU is held by the producer itself.
  Binding unrelated = chained(open("linear", {{"device", "cpu"}}), rows({3, 4}), rows({0, 0}));
  std::vector<Binding> readers;
  Gate gate;
  producer_.start();
  gate.await();
  while (readers.size() < 300) {
    readers.emplace_back(reader()).start();
  }
  ASSERT_TRUE(ends(unrelated.submit()));
  unrelated.wait();
  EXPECT_EQ(floats(unrelated.output("y")), linear({3, 4}));
  gate.open();
  for (Binding& binding : readers) {
    binding.wait();
    ASSERT_EQ(floats(binding.output("y")), linear(linear({1, 2})));
  }
}

TEST_F(WaitingRuns, ATimeOutEndsOneWhileItsProducerGoesOn) {
  Binding waiting = reader();
  waiting.run();
  waiting.set_timeout(1ms);
  Gate gate;
  producer_.start();
  gate.await();
  EXPECT_ERROR(waiting.run(), Code::kTimedOut, "1000 microseconds");
  EXPECT_ERROR(waiting.output("y"), Code::kInvalidState);
  waiting.start();
  EXPECT_ERROR(waiting.wait(), Code::kTimedOut);
  gate.open();
  producer_.wait();
  waiting.set_timeout(0s);
  waiting.run();
  EXPECT_EQ(floats(waiting.output("y")), linear(linear({1, 2})));
}

TEST_F(WaitingRuns, OneThatWaitsForAThreadOfItsDeviceCanBeEndedAtOnce) {
  // More than any device has threads, on a machine of any size.
  const std::size_t count = std::thread::hardware_concurrency() + 16;
  std::vector<Binding> blocked;
  Binding last = chained(session_, rows({1, 2}), rows({0, 0}));
  const Gate gate;
  while (blocked.size() < count) {
    blocked.emplace_back(chained(gated_, rows({1, 2}), rows({0, 0}))).start();
  }
  last.start();
  last.cancel();
  EXPECT_ERROR(last.wait(), Code::kCancelled);
  last.set_timeout(1ms);
  last.start();
  EXPECT_ERROR(last.wait(), Code::kTimedOut);
}

TEST_F(WaitingRuns, AConsumerFailsWithItsProducerHoweverOftenThatIsRetried) {
  const Tensor second = rows({-7, -7});
  Binding flaky = chained(session_, shared_, second);
  Binding consumer(open("linear_pair"));
  consumer.bind_input("a", shared_);
  consumer.bind_input("b", second);
  Gate gate;
  producer_.start();
  gate.await();
  flaky.start();
  consumer.start();
  flaky.cancel();
  EXPECT_ERROR(flaky.wait(), Code::kCancelled);
  flaky.start();
  gate.open();
  flaky.wait();
  producer_.wait();
  EXPECT_ERROR(consumer.wait(), Code::kFailed, "was to write an input");
  consumer.run();
  EXPECT_EQ(floats(consumer.output("q")), linear(linear(linear({1, 2}))));
}

TEST_F(WaitingRuns, AFailureEndsAChainOfAnyLength) {
  std::vector<Binding> chain;
  Gate gate;
  producer_.start();
  gate.await();
  for (Tensor input = shared_.reshape({1, 2}); chain.size() < 10'000;) {
    Tensor output = rows({0, 0});
    chain.emplace_back(chained(session_, input, output)).start();
    input = std::move(output);
  }
  Gate::fail_next();
  gate.open();
  EXPECT_ERROR(chain.back().wait(), Code::kFailed, "was to write an input");
}

TEST_F(WaitingRuns, CancellingAWriterThatWaitsDoesNotLetTheNextOneOvertake) {
  Binding cancelled = chained(session_, rows({3, 4}), shared_);
  Binding last = chained(open("linear", {{"device", "cpu"}}), rows({5, 6}), shared_);
  Gate gate;
  producer_.start();
  gate.await();
  cancelled.start();
  last.submit().notify(queue_, 1);
  cancelled.cancel();
  EXPECT_ERROR(cancelled.wait(), Code::kCancelled);
  EXPECT_EQ(queue_.poll(50ms), std::nullopt);
  gate.open();
  producer_.wait();
  last.wait();
  EXPECT_EQ(floats(shared_), linear({5, 6}));
}

TEST_F(WaitingRuns, OneWaitsForABlockingRunThatBeganBeforeItsTensorWasShared) {
  for (const bool producer_fails : {false, true}) {
    shared_.write(Floats{0, 0});
    std::future<std::optional<Error>> outcome;
    Binding late;
    Gate gate;
    outcome = std::async(std::launch::async, [&] { return error_of([&] { producer_.run(); }); });
    gate.await();
    late = reader();
    late.start();
    if (producer_fails) {
      Gate::fail_next();
    }
    gate.open();
    EXPECT_EQ(outcome.get().has_value(), producer_fails);
    if (producer_fails) {
      EXPECT_ERROR(late.wait(), Code::kFailed, "was to write an input");
    } else {
      late.wait();
      EXPECT_EQ(floats(late.output("y")), linear(linear({1, 2})));
    }
  }
}

TEST_F(WaitingRuns, AOneShotRunWaitsForItsProducerAndFailsWithIt) {
  producer_.start();
  EXPECT_EQ(floats(session_.run({{"x", shared_}}, {"y"})[0].as<Tensor>()), linear(linear({1, 2})));
  producer_.wait();
  Gate::fail_next();
  producer_.start();
  EXPECT_ERROR(session_.run({{"x", shared_}}, {"y"}), Code::kFailed, "was to write an input");
}

using Completions = WaitingRuns;

TEST_F(Completions, EachKeepsTheOutcomeOfItsOwnRun) {
  Gate::fail_next();
  const Completion failed = producer_.submit();
  EXPECT_ERROR(failed.wait(), Code::kFailed);
  const Completion succeeded = producer_.submit();
  producer_.close();
  EXPECT_ERROR(failed.wait(), Code::kFailed);
  succeeded.wait();
  EXPECT_EQ(floats(shared_), linear({1, 2}));
}

TEST_F(Completions, AFailureSpoilsLaterRunsUntilItsBindingIsWaitedForOrItsOutputIsWritten) {
  Binding consumer = reader();
  const auto spoil = [&] {
    Gate::fail_next();
    EXPECT_ERROR(producer_.submit().wait(), Code::kFailed);
    EXPECT_ERROR(consumer.run(), Code::kFailed, "was to write an input");
  };
  spoil();
  producer_.wait();
  consumer.run();

  spoil();
  producer_.run();
  consumer.run();
  EXPECT_EQ(floats(consumer.output("y")), linear(linear({1, 2})));

  spoil();
  producer_.close();
  EXPECT_ERROR(consumer.run(), Code::kFailed, "was to write an input");
  shared_.write(Floats{3, 4});
  consumer.run();
  EXPECT_EQ(floats(consumer.output("y")), linear({3, 4}));
}

TEST_F(Completions, CancellingOneNeverReachesALaterRun) {
  const Completion first = producer_.submit();
  first.wait();
  Gate gate;
  producer_.start();
  gate.await();
  first.cancel();
  gate.open();
  producer_.wait();
  EXPECT_EQ(producer_.runs(), 2);
}

TEST_F(Completions, AQueueReportsEachTagOnceAndOnlyAfterTheRun) {
  Gate gate;
  const Completion completion = producer_.submit();
  completion.notify(queue_, -5);
  gate.await();
  EXPECT_EQ(queue_.poll(0s), std::nullopt);
  gate.open();
  completion.wait();
  completion.notify(queue_, 6);
  EXPECT_EQ((Longs{queue_.poll(), queue_.poll()}), (Longs{-5, 6}));
  EXPECT_EQ(queue_.poll(1ms), std::nullopt);
}

TEST_F(Completions, ClosingAQueueWakesWhoeverPollsItAndSparesTheRuns) {
  Gate gate;
  producer_.submit().notify(queue_, 1);
  auto polling = std::async(std::launch::async, [&] { return queue_.poll(); });
  EXPECT_EQ(polling.wait_for(50ms), std::future_status::timeout);
  queue_.close();
  EXPECT_ERROR(polling.get(), Code::kClosed, "completion queue");
  gate.open();
  producer_.wait();
  EXPECT_EQ(floats(shared_), linear({1, 2}));
}

TEST_F(Completions, ARefusedStartGivesNoneAndLeavesTheBindingUsable) {
  Binding binding(session_);
  EXPECT_ERROR(binding.submit(), Code::kInvalidState, "not bound");
  EXPECT_EQ(run_on(binding, rows({1, 2})), linear({1, 2}));
}

void try_write(const Tensor& tensor, const Floats& values) {
  check(ortbind_tensor_try_write(tensor.handle(), ORTBIND_CONVERSION_WIDTH, ORTBIND_TYPE_FLOAT32,
                                 values.data(), std::ssize(values)));
}

Floats try_read(const Tensor& tensor) {
  Floats values(2);
  check(ortbind_tensor_try_read(tensor.handle(), -1, ORTBIND_CONVERSION_WIDTH, ORTBIND_TYPE_FLOAT32,
                                values.data(), std::ssize(values)));
  return values;
}

TEST(CopiesThatMustNotWait, TheyWorkOnTheHostAndAreRefusedOnADevice) {
  for (const Memory& memory : all_memories()) {
    const Tensor tensor = rows({1, 2}, memory);
    if (memory.is_host_accessible()) {
      try_write(tensor, {3, 4});
      EXPECT_EQ(try_read(tensor), (Floats{3, 4}));
    } else {
      EXPECT_ERROR(try_write(tensor, {3, 4}), Code::kBusy, "without waiting");
      EXPECT_ERROR(try_read(tensor), Code::kBusy, "without waiting");
      EXPECT_EQ(floats(tensor), (Floats{1, 2}));
    }
  }
}

using WaitingCopiesOnWebGpu = WaitingRuns;

TEST_F(WaitingCopiesOnWebGpu, OneThatWaitsForTheDeviceHoldsUpNoCallThatMustNotWait) {
  const Tensor host = rows({1, 2});
  const Tensor device = rows({0, 0}, device_memory());
  Binding later = chained(open("linear", {{"device", "cpu"}}), rows({5, 6}), rows({0, 0}));
  std::future<void> upload;
  Gate gate;
  producer_.start();
  gate.await();
  upload = std::async(std::launch::async, [&] { host.copy_to(device); });
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (!error_of([&] { try_write(host, {1, 2}); })) {
    ASSERT_LT(std::chrono::steady_clock::now(), deadline);
    std::this_thread::sleep_for(1ms);
  }
  EXPECT_EQ(try_read(host), (Floats{1, 2}));
  later.bind_output("y", host);
  later.start();
  gate.open();
  upload.get();
  later.wait();
  EXPECT_EQ(floats(device), (Floats{1, 2}));
  EXPECT_EQ(floats(host), linear({5, 6}));
}

}  // namespace
}  // namespace ortbind::test
