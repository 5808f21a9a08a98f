package dev.ortbind;

import static dev.ortbind.OrtBindException.Code.BUSY;
import static dev.ortbind.OrtBindException.Code.CANCELLED;
import static dev.ortbind.OrtBindException.Code.INVALID_ARGUMENT;
import static dev.ortbind.OrtBindException.Code.TIMED_OUT;
import static dev.ortbind.testing.Fixtures.assertRefused;
import static dev.ortbind.testing.Fixtures.bind;
import static dev.ortbind.testing.Fixtures.hostRows;
import static dev.ortbind.testing.Fixtures.openWithKernels;
import static dev.ortbind.testing.Fixtures.read;
import static dev.ortbind.testing.Fixtures.rows;
import static dev.ortbind.testing.LeakCheck.own;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ortbind.testing.Gate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class AsyncRunTest {
  private static final long FOR_EVER = Long.MAX_VALUE;

  private static OrtIoBinding gated() {
    OrtIoBinding binding = bind(Gate.session("gated"));
    binding.bindInput("x", rows(1, 1));
    return binding;
  }

  private static OrtIoBinding slow(long steps) {
    OrtIoBinding binding = bind(openWithKernels("slow"));
    binding.bindInput("x", own(OrtDeviceTensor.of(new float[] {1})));
    binding.bindInput("steps", own(OrtDeviceTensor.scalar(steps)));
    return binding;
  }

  private static void assertWorksAgain(OrtIoBinding slow) {
    slow.bindInput("steps", own(OrtDeviceTensor.scalar(3L)));
    slow.run();
    assertThat(read(slow, "y")).containsExactly(4);
  }

  @Test
  void aBindingIsBusyUntilItsFutureCompletes() {
    OrtIoBinding binding = gated();
    Gate gate = Gate.shut();
    CompletableFuture<float[]> result = binding.runAsync().thenApply(unused -> read(binding, "y"));
    gate.awaitBlocked(1);
    assertRefused(BUSY, binding::run);
    assertRefused(BUSY, binding::runAsync);
    assertRefused(BUSY, binding::clearInputs);
    assertThat(result).isNotDone();
    gate.open();
    assertThat(result.join()).containsExactly(4, 6);
  }

  @Test
  void aRunOnAnotherThreadMakesItBusyToo() {
    OrtIoBinding binding = gated();
    Gate gate = Gate.shut();
    CompletableFuture<Void> run = CompletableFuture.runAsync(binding::run);
    gate.awaitBlocked(1);
    assertRefused(BUSY, binding::run);
    assertRefused(BUSY, binding::stateLength);
    gate.open();
    run.join();
  }

  @Test
  void aFailureCompletesTheFuture() {
    OrtIoBinding binding = gated();
    Gate.failNextRun();
    assertThatThrownBy(binding.runAsync()::join)
        .cause()
        .isInstanceOf(OrtBindException.class)
        .hasMessageContaining("told to fail");
    binding.start();
    binding.await();
    assertThat(read(binding, "y")).containsExactly(4, 6);
  }

  @Test
  void waitingVirtualThreadsLeaveTheirCarriersFree() throws Exception {
    IoBindingSession session = Gate.session("gated");
    int waiters = Runtime.getRuntime().availableProcessors() + 2;
    var started = new CountDownLatch(waiters);
    var bindings = new ArrayList<OrtIoBinding>();
    for (int i = 0; i < waiters; i++) {
      OrtIoBinding binding = bind(session);
      binding.bindInput("x", hostRows(1, 1));
      bindings.add(binding);
    }
    var results = new ArrayList<Future<float[]>>();
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
        Gate gate = Gate.shut()) {
      for (OrtIoBinding binding : bindings) {
        results.add(
            threads.submit(
                () -> {
                  CompletableFuture<Void> run = binding.runAsync();
                  started.countDown();
                  run.join();
                  return read(binding, "y");
                }));
      }
      // There are more waiters than carriers, so some could not start if any were pinned.
      assertThat(started.await(1, TimeUnit.MINUTES)).isTrue();
      gate.awaitBlocked(1);
    }
    for (Future<float[]> result : results) {
      assertThat(result.get()).containsExactly(4, 6);
    }
  }

  @Test
  void cancellingTheFutureFreesTheBinding() {
    OrtIoBinding binding = slow(FOR_EVER);
    CompletableFuture<Void> run = binding.runAsync();
    assertThat(run.cancel(true)).isTrue();
    assertThatThrownBy(run::join).isInstanceOf(CancellationException.class);
    assertWorksAgain(binding);
  }

  @Test
  void cancellingAnEndedRunTouchesNoLaterOne() {
    OrtIoBinding binding = gated();
    CompletableFuture<Void> first = binding.runAsync();
    first.join();
    Gate gate = Gate.shut();
    CompletableFuture<Void> second = binding.runAsync();
    gate.awaitBlocked(1);
    assertThat(first.cancel(true)).isFalse();
    gate.open();
    second.join();
  }

  @Test
  void cancelStopsARunOnAnotherThread() {
    OrtIoBinding binding = gated();
    Gate gate = Gate.shut();
    var run = CompletableFuture.runAsync(() -> assertRefused(CANCELLED, binding::run));
    gate.awaitBlocked(1);
    binding.cancel();
    gate.open();
    run.join();
    binding.run();
    assertThat(read(binding, "y")).containsExactly(4, 6);
  }

  @Test
  void evenTheShortestTimeoutStopsARun() {
    OrtIoBinding binding = slow(FOR_EVER);
    binding.setTimeout(Duration.ofNanos(1));
    assertRefused(TIMED_OUT, binding::run);
    assertRefused(INVALID_ARGUMENT, () -> binding.setTimeout(Duration.ofNanos(-1)));
    binding.setTimeout(Duration.ofSeconds(Long.MAX_VALUE));
    assertWorksAgain(binding);
    binding.setTimeout(Duration.ZERO);
    assertWorksAgain(binding);
  }

  @Test
  void closingEverythingDuringARunLetsItFinish() {
    IoBindingSession session = Gate.session("gated");
    OrtIoBinding binding = bind(session);
    OrtDeviceTensor x = rows(1, 1);
    OrtDeviceTensor y = rows(0, 0);
    binding.bindInput("x", x);
    binding.bindOutput("y", y);
    Gate gate = Gate.shut();
    CompletableFuture<Void> run = CompletableFuture.runAsync(binding::run);
    gate.awaitBlocked(1);
    x.close();
    session.close();
    binding.close();
    gate.open();
    run.join();
    assertThat(y.toFloatArray()).containsExactly(4, 6);
  }

  @Test
  void closingRightAfterStartingLosesNoRun() {
    OrtIoBinding binding = gated();
    OrtDeviceTensor y = rows(0, 0);
    binding.bindOutput("y", y);
    CompletableFuture<Void> run = binding.runAsync();
    binding.close();
    run.join();
    assertThat(y.toFloatArray()).containsExactly(4, 6);
  }
}
