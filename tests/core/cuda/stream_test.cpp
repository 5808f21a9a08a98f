// The caller's own stream, and runs that return without waiting.
#include <chrono>
#include <future>
#include <optional>
#include <vector>

#include "cuda/cuda.hpp"

namespace ortbind::test {
namespace {

class StreamOnCuda : public CudaTest {
 protected:
  [[nodiscard]] Session open_on_stream(const char* model = "linear") const {
    return open(model, {stream_.option()});
  }

  cuda::Stream stream_;
};

using StreamOnSim = StreamOnCuda;

TEST_F(StreamOnSim, AStartedRunIsOnTheCallersStreamAndHasWaitedForNothing) {
  const Tensor y = zeros(gpu());
  Binding binding = bound(open_on_stream(), rows({1, 2}, gpu()), y);
  const std::int64_t before = stream_.simulated_work();
  const sim::Hold hold(stream_.handle());
  sim::reset_ledger();
  binding.start();
  EXPECT_EQ(stream_.simulated_work() - before, 1);
  for (const char* line : {"stream_waits", "event_waits", "device_waits"}) {
    EXPECT_LEDGER(line, 0);
  }
  EXPECT_ERROR(binding.output("y"), Code::kBusy);
  EXPECT_ERROR(floats(y), Code::kBusy);
  hold.release();
  binding.wait();
  EXPECT_LEDGER("device_waits", 0);
  EXPECT_EQ(floats(y), (Floats{7, 10}));
}

TEST_F(StreamOnSim, AQueueReportsEachRunWhenItsOwnStreamHasFinishedIt) {
  const cuda::Stream other_stream;
  const Tensor y = zeros(gpu());
  Binding held = bound(open_on_stream(), rows({1, 2}, gpu()), y);
  Binding free = bound(open("linear", {other_stream.option()}), rows({3, 4}, gpu()), zeros(gpu()));
  const auto queue = CompletionQueue::create();
  const sim::Hold hold(stream_.handle());
  held.submit().notify(queue, 1);
  free.submit().notify(queue, 2);
  EXPECT_EQ(queue.poll(), 2);
  EXPECT_EQ(queue.poll(std::chrono::milliseconds(5)), std::nullopt);
  hold.release();
  EXPECT_EQ(queue.poll(), 1);
  held.wait();
  EXPECT_EQ(floats(y), (Floats{7, 10}));
}

TEST_F(StreamOnCuda, TheCallersWorkBeforeAndAfterARunNeedsNoWait) {
  const Tensor in = rows({1, 2}, pinned());
  const Tensor x = zeros(gpu());
  const Tensor y = zeros(gpu());
  const Tensor out = zeros(pinned());
  const void* result = y.device_data();
  Binding binding = bound(open_on_stream(), x, y);

  stream_.copy(x.device_data(), in.view<float>().data(), 8);
  binding.start();
  stream_.copy(out.view<float>().data(), result, 8);
  stream_.wait();
  EXPECT_EQ(floats(out), (Floats{7, 10}));
  binding.wait();
}

TEST_F(StreamOnCuda, APlainRunHasFinishedWhenItReturns) {
  const Tensor y = zeros(gpu());
  const void* result = y.device_data();
  bound(open_on_stream(), rows({1, 2}, gpu()), y).run();
  EXPECT_EQ(cuda::download(result, 2), (Floats{7, 10}));
}

TEST_F(StreamOnCuda, AStartedRunTakesAndGivesTensorsOfEveryMemory) {
  Binding binding(open_on_stream());
  int step = 0;
  for (const Memory& memory : {Memory::cpu(), pinned(), gpu(), gpu(cuda::gpu_count() - 1)}) {
    SCOPED_TRACE(memory.name());
    const Tensor y = zeros(memory);
    binding.bind_input("x", rows(row_of(++step), memory));
    binding.bind_output("y", y);
    binding.start();
    binding.wait();
    EXPECT_EQ(floats(y), linear(row_of(step)));

    binding.bind_output("y", memory);
    binding.start();
    binding.wait();
    EXPECT_EQ(floats(binding.output("y")), linear(row_of(step)));
  }
}

TEST_F(StreamOnCuda, AStartedRunReadsWhatWasUploadedBeforeIt) {
  const Tensor x = zeros(gpu());
  const Tensor y = zeros(gpu());
  Binding binding = bound(open_on_stream(), x, y);
  const Transfer upload = Transfer::start(rows({1, 2}, pinned()), x);
  sim::reset_ledger();
  binding.start();
  EXPECT_LEDGER("stream_waits", 0);
  EXPECT_LEDGER("event_waits", 0);
  binding.wait();
  EXPECT_EQ(floats(y), (Floats{7, 10}));
}

TEST_F(StreamOnCuda, ARunThatReadsAStartedRunsOutputComesAfterIt) {
  const cuda::Stream other;
  for (const Options& options : {Options{}, Options{other.option()}, Options{stream_.option()},
                                 Options{{"device", "cpu"}}, Options{{"graph_capture", true}}}) {
    for (const Memory& memory : {gpu(), pinned()}) {
      const Tensor between = zeros(memory);
      const Tensor y = zeros(gpu());
      Binding first = bound(open_on_stream(), rows({1, 2}, gpu()), between);
      Binding second = bound(open("linear", options), between, y);
      first.start();
      second.run();
      EXPECT_EQ(floats(y), (Floats{37, 54}));
      first.wait();
    }
  }
}

TEST_F(StreamOnCuda, SeveralBindingsOfASessionCanBeStartedAtOnce) {
  for (const bool capture : {false, true}) {
    const Session session = open("linear", {stream_.option(), {"graph_capture", capture}});
    std::vector<Binding> bindings;
    for (int step = 0; step < 6; ++step) {
      Binding& binding = bindings.emplace_back(session);
      binding.bind_input("x", rows(row_of(step), pinned()));
      binding.bind_output("y", step % 2 == 0 ? pinned() : gpu());
      binding.start();
    }
    for (int step = 5; step >= 0; --step) {
      bindings.at(step).wait();
      EXPECT_EQ(floats(bindings.at(step).output("y")), linear(row_of(step)));
    }
  }
}

TEST_F(StreamOnCuda, StateAdvancesOnceForEachStartedRun) {
  const Tensor y = zeros(gpu());
  Binding binding = bound(open_on_stream("state_rnn"), rows({1, 2}, gpu()), y);
  binding.bind_state("h_out", "h_in");
  for (const float factor : {1.0F, 3.0F, 7.0F}) {
    binding.start();
    binding.wait();
    EXPECT_EQ(floats(y), (Floats{10 * factor, 20 * factor}));
  }
  binding.reset_state();
  binding.start();
  binding.wait();
  EXPECT_EQ(floats(y), (Floats{10, 20}));
}

TEST_F(StreamOnCuda, ClosingEverythingUnderAStartedRunFinishesItAndLeavesTheStream) {
  const Tensor y = zeros(gpu());
  bound(open_on_stream(), rows({1, 2}, gpu()), y).start();
  const Tensor would_reuse_the_input = rows({8, 9}, gpu());
  EXPECT_EQ(floats(y), (Floats{7, 10}));
  stream_.wait();
}

// ONNX Runtime returns from a failed run while its earlier operators are still queued.
TEST_F(StreamOnCuda, AFailedRunWritesNothingAfterItHasReturned) {
  for (const Options& options : {Options{}, Options{stream_.option()}}) {
    const Tensor y = zeros(gpu());
    Binding binding = bound(open("cuda_fails_late", options), rows({1, 2}, gpu()), y);
    binding.bind_input("shape", Tensor::of<std::int64_t>({3}));
    binding.bind_output("reshaped", gpu());
    EXPECT_ERROR(binding.run(), Code::kFailed, "Reshape");
    y.write({-1.0F, -2.0F});
    sim::drain();
    EXPECT_EQ(floats(y), (Floats{-1, -2}));
  }
}

TEST_F(StreamOnSim, ARunStartsWithoutWaitingOnASessionWithNoStreamOfTheCallers) {
  const Tensor between = zeros(gpu());
  const Tensor y = zeros(gpu());
  Binding first = bound(open("linear"), rows({1, 2}, gpu()), between);
  Binding second = bound(open("linear"), between, y);
  const sim::Hold hold;
  first.start();
  second.start();
  EXPECT_ERROR(first.run(), Code::kBusy);
  hold.release();
  second.wait();
  EXPECT_EQ(floats(y), (Floats{37, 54}));
  first.wait();
}

TEST_F(StreamOnSim, ClosingABindingThatAnotherThreadWaitsOnLetsTheRunFinish) {
  const Tensor y = zeros(gpu());
  Binding binding = bound(open_on_stream(), rows({1, 2}, gpu()), y);
  const sim::Hold hold(stream_.handle());
  binding.start();
  auto waiter = std::async(std::launch::async, [&] { binding.wait(); });
  hold.await_waiter();
  binding.close();
  hold.release();
  waiter.get();
  EXPECT_EQ(floats(y), (Floats{7, 10}));
}

TEST_F(StreamOnCuda, AStreamIsRefusedOnAnotherDeviceOrIfItIsNoNumber) {
  EXPECT_TRUE(error_of([&] { open("linear", {{"device", "cpu"}, stream_.option()}); }));
  EXPECT_ERROR(open("linear", {{"stream", "mine"}}), Code::kInvalidArgument, "stream", "mine");
}

}  // namespace
}  // namespace ortbind::test
