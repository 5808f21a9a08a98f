// Pinned memory and copies that overlap with runs. The simulator puts off every copy until someone
// waits for it, so each missing order shows as a wrong value.
#include <algorithm>
#include <array>
#include <future>

#include "cuda/cuda.hpp"

namespace ortbind::test {
namespace {

using TransferOnCuda = CudaTest;
using TransferOnSim = CudaTest;

TEST_F(TransferOnCuda, PinnedMemoryIsZeroedAndFilledInPlace) {
  const Tensor staged = zeros(pinned());
  const Tensor x = zeros(gpu());
  const View<float> view = staged.view<float>();
  EXPECT_THAT(view, ::testing::ElementsAre(0, 0));
  view[1] = 5;
  sim::reset_ledger();
  staged.copy_to(x);
  EXPECT_LEDGER("host_to_device_bytes", 8);
  EXPECT_LEDGER("pageable_copies", 0);
  EXPECT_EQ(floats(x), (Floats{0, 5}));
  EXPECT_ERROR(x.view<float>(), Code::kInvalidArgument, "cuda:0");
}

TEST_F(TransferOnCuda, StartingReturnsBeforeTheCopyIsDone) {
  const Tensor staged = rows({1, 2}, pinned());
  const Tensor x = zeros(gpu());
  sim::reset_ledger();
  const Transfer upload = Transfer::start(staged, x);
  EXPECT_LEDGER("queued_work", 1);
  for (const char* line : {"stream_waits", "event_waits", "device_waits"}) {
    EXPECT_LEDGER(line, 0);
  }
  upload.wait();
  upload.wait();
  EXPECT_EQ(cuda::download(x.device_data(), 2), (Floats{1, 2}));
}

TEST_F(TransferOnCuda, AnotherThreadCanWait) {
  const Tensor staged = zeros(pinned());
  const View<float> view = staged.view<float>();
  const Transfer download = Transfer::start(rows({1, 2}, gpu()), staged);
  std::async(std::launch::async, [&] { download.wait(); }).get();
  EXPECT_THAT(view, ::testing::ElementsAre(1, 2));
}

TEST_F(TransferOnCuda, ARunReadsWhatWasUploadedBeforeIt) {
  const Tensor x = zeros(gpu());
  const Tensor y = zeros(gpu());
  Binding binding = bound(open("linear"), x, y);
  for (int step = 1; step < 5; ++step) {
    const Transfer upload = Transfer::start(rows(row_of(step), pinned()), x);
    if (step % 2 == 0) {
      binding.run();
    } else {
      binding.start();
      binding.wait();
    }
    EXPECT_EQ(floats(y), linear(row_of(step)));
  }
}

TEST_F(TransferOnCuda, ARunOnTheHostReadsWhatWasDownloadedBeforeIt) {
  const Tensor x = zeros(pinned());
  const Tensor y = zeros(Memory::cpu());
  Binding binding = bound(open("linear", {{"device", "cpu"}}), x, y);
  const Transfer download = Transfer::start(rows({1, 2}, gpu()), x);
  binding.run();
  EXPECT_EQ(floats(y), (Floats{7, 10}));
}

TEST_F(TransferOnCuda, ARunDoesNotOverwriteWhatIsBeingDownloaded) {
  const Tensor y = rows({-1, -2}, gpu());
  const Tensor staged = zeros(pinned());
  Binding binding = bound(open("linear"), rows({1, 2}, gpu()), y);
  const Transfer download = Transfer::start(y, staged);
  binding.run();
  download.wait();
  EXPECT_EQ(floats(staged), (Floats{-1, -2}));
  EXPECT_EQ(floats(y), (Floats{7, 10}));
}

TEST_F(TransferOnCuda, AResultThatIsDroppedWhileItDownloadsIsNotReused) {
  const Tensor staged = zeros(pinned());
  Binding binding(open("linear"));
  binding.bind_input("x", rows({1, 2}, gpu()));
  binding.run();
  Transfer::start(binding.output("y"), staged);
  for (int step = 5; step < 9; ++step) {
    binding.bind_input("x", rows(row_of(step), gpu()));
    binding.run();
  }
  EXPECT_EQ(floats(staged), (Floats{7, 10}));
}

TEST_F(TransferOnCuda, WritesToEitherTensorComeAfterTheCopy) {
  const Tensor staged = rows({1, 2}, pinned());
  const Tensor x = zeros(gpu());
  Transfer::start(staged, x);
  staged.write({3.0F, 4.0F});
  EXPECT_EQ(floats(x), (Floats{1, 2}));

  Transfer::start(staged, x);
  x.write({5.0F, 6.0F});
  sim::drain();
  EXPECT_EQ(floats(x), (Floats{5, 6}));
}

TEST_F(TransferOnCuda, AddressesAreHandedOutOnlyAfterTheCopy) {
  const Tensor x = zeros(gpu());
  const Tensor back = zeros(pinned());
  Transfer::start(rows({1, 2}, pinned()), x);
  EXPECT_EQ(cuda::download(x.device_data(), 2), (Floats{1, 2}));
  Transfer::start(x, back);
  EXPECT_THAT(back.view<float>(), ::testing::ElementsAre(1, 2));
}

TEST_F(TransferOnCuda, AliasesOfATensorShareItsOrder) {
  const Buffer buffer = Buffer::allocate(gpu(), 64);
  Transfer::start(rows({1, 2, 3, 4}, pinned()), buffer.tensor(kFloat, {2, 2}));
  EXPECT_EQ(floats(buffer.tensor(kFloat, {3}).reshape({1, 3}).slice(1, 1, 3)), (Floats{2, 3}));
}

TEST_F(TransferOnCuda, CopiesInAChainAreOrderedWithoutBlocking) {
  const std::array chain{rows({1, 2}, pinned()), zeros(gpu()), zeros(gpu()), zeros(pinned())};
  sim::reset_ledger();
  for (std::size_t i = 1; i < chain.size(); ++i) {
    Transfer::start(chain[i - 1], chain[i]);
  }
  EXPECT_LEDGER("stream_waits", 0);
  EXPECT_LEDGER("event_waits", 0);
  EXPECT_EQ(floats(chain.back()), (Floats{1, 2}));
}

TEST_F(TransferOnCuda, AClosedSourceLivesUntilItsCopyIsDone) {
  const Tensor x = zeros(gpu());
  Transfer::start(rows({1, 2}, pinned()), x);
  const Tensor would_reuse_it = rows({8, 9}, pinned());
  EXPECT_EQ(floats(x), (Floats{1, 2}));
}

TEST_F(TransferOnCuda, AClosedTargetIsNotReusedUnderItsCopy) {
  const Tensor staged = rows({1, 2}, pinned());
  Transfer::start(staged, zeros(gpu()));
  const Tensor would_reuse_it = rows({8, 9}, gpu());
  sim::drain();
  EXPECT_EQ(floats(would_reuse_it), (Floats{8, 9}));
}

TEST_F(TransferOnCuda, OrdinaryHostMemoryIsCopiedBeforeTheCallReturns) {
  Floats source{1, 2};
  const Tensor x = zeros(gpu());
  const Transfer upload = Transfer::start(Tensor::wrap(source, {1, 2}), x);
  std::ranges::fill(source, -1);
  upload.wait();
  EXPECT_EQ(floats(x), (Floats{1, 2}));
}

TEST_F(TransferOnCuda, AMismatchIsRefusedAndCopiesNothing) {
  const Tensor x = rows({1, 2}, gpu());
  const Tensor integers = Tensor::allocate(pinned(), ElementType::kInt32, {1, 2});
  EXPECT_ERROR(Transfer::start(zeros(pinned(), 2), x), Code::kShapeMismatch);
  EXPECT_ERROR(Transfer::start(integers, x), Code::kTypeMismatch);
  Transfer::start(zeros(pinned(), 0), zeros(gpu(), 0)).wait();
  EXPECT_EQ(floats(x), (Floats{1, 2}));
}

TEST_F(TransferOnSim, CopiesGoOnWhileARunIsInProgress) {
  const Tensor x = rows({1, 2}, gpu());
  const Tensor y = zeros(gpu());
  const Tensor next = zeros(gpu());
  const Tensor in = rows({3, 4}, pinned());
  const Tensor out = zeros(pinned());
  Binding binding = bound(open("linear"), x, y);
  const sim::Hold hold;
  binding.start();
  auto waiter = std::async(std::launch::async, [&] { binding.wait(); });
  hold.await_waiter();

  Transfer::start(in, next).wait();
  Transfer::start(next, out).wait();
  EXPECT_EQ(floats(out), (Floats{3, 4}));
  EXPECT_ERROR(Transfer::start(in, x), Code::kBusy);
  EXPECT_ERROR(Transfer::start(y, out), Code::kBusy);

  hold.release();
  waiter.get();
  EXPECT_EQ(floats(y), (Floats{7, 10}));
}

TEST_F(TransferOnCuda, ADoubleBufferedLoopIsRightAndNeverWaitsForTheWholeDevice) {
  struct Slot {
    Tensor in = zeros(pinned());
    Tensor x = zeros(gpu());
    Tensor y = zeros(gpu());
    Tensor out = zeros(pinned());
  };
  const std::array<Slot, 2> slots{};
  const auto prepare = [&](int batch) {
    slots.at(batch % 2).in.write(row_of(batch));
    Transfer::start(slots.at(batch % 2).in, slots.at(batch % 2).x);
  };
  Binding binding(open("linear"));
  sim::reset_ledger();
  prepare(0);
  for (int batch = 0; batch < 200; ++batch) {
    const Slot& slot = slots.at(batch % 2);
    binding.bind_input("x", slot.x);
    binding.bind_output("y", slot.y);
    binding.start();
    prepare(batch + 1);
    if (batch > 0) {
      ASSERT_EQ(floats(slots.at((batch - 1) % 2).out), linear(row_of(batch - 1)));
    }
    binding.wait();
    Transfer::start(slot.y, slot.out);
  }
  EXPECT_LEDGER("host_to_device_bytes", 201 * 8);
  EXPECT_LEDGER("device_to_host_bytes", 200 * 8);
  for (const char* line : {"pageable_copies", "device_waits", "implicit_device_waits"}) {
    EXPECT_LEDGER(line, 0);
  }
}

TEST_F(TransferOnSim, CopiesThatNobodyWaitsForLeaveNoEventsBehind) {
  const Tensor staged = rows({1, 2}, pinned());
  const Tensor x = zeros(gpu());
  const std::int64_t events = sim::count("live_events");
  for (int i = 0; i < 1000; ++i) {
    Transfer::start(staged, x);
    sim::drain();
  }
  EXPECT_LT(sim::count("live_events") - events, 10);
}

}  // namespace
}  // namespace ortbind::test
