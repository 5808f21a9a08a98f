package dev.ortbind;

import static dev.ortbind.OrtBindException.Code.BUSY;
import static dev.ortbind.OrtBindException.Code.CANCELLED;
import static dev.ortbind.testing.Fixtures.assertRefused;
import static dev.ortbind.testing.Fixtures.bind;
import static dev.ortbind.testing.Fixtures.eventually;
import static dev.ortbind.testing.Fixtures.hostRows;
import static dev.ortbind.testing.Fixtures.open;
import static dev.ortbind.testing.Fixtures.openWithKernels;
import static dev.ortbind.testing.Fixtures.read;
import static dev.ortbind.testing.LeakCheck.own;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ortbind.testing.Gate;
import dev.ortbind.testing.OnCpu;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The future of a started run: how it ends, who waits for it, and what depends on it. */
@SuppressWarnings("FutureReturnValueIgnored") // These methods return the future itself.
class FutureTest {
  private static OrtIoBinding bound(IoBindingSession session) {
    OrtIoBinding binding = bind(session);
    binding.bindInput("x", hostRows(1, 1));
    return binding;
  }

  /** Starts runs that cannot end before the gate opens, so that no stage runs on this thread. */
  private static List<CompletableFuture<Void>> stages(int count, Runnable stage) {
    IoBindingSession session = Gate.session("gated");
    List<OrtIoBinding> bindings = Stream.generate(() -> bound(session)).limit(count).toList();
    try (Gate unused = Gate.shut()) {
      return bindings.stream().map(binding -> binding.runAsync().thenRun(stage)).toList();
    }
  }

  @Test
  void howeverAFutureIsEndedItsBindingAndTensorsAreUsableAtOnce() {
    Map<String, Consumer<CompletableFuture<Void>>> endings =
        Map.of(
            "orTimeout TimeoutException", run -> run.orTimeout(5, MILLISECONDS),
            "completeOnTimeout null", run -> run.completeOnTimeout(null, 5, MILLISECONDS),
            "complete null", run -> assertThat(run.complete(null)).isTrue(),
            "completeAsync null", run -> run.completeAsync(() -> null),
            "completeExceptionally IOException",
                run -> run.completeExceptionally(new IOException()),
            "obtrudeValue null", run -> run.obtrudeValue(null),
            "obtrudeException IOException", run -> run.obtrudeException(new IOException()),
            "cancel CancellationException", run -> run.cancel(false));
    OrtIoBinding binding = bind(openWithKernels("slow"));
    OrtDeviceTensor steps = own(OrtDeviceTensor.scalar(0L));
    binding.bindInput("x", own(OrtDeviceTensor.of(new float[] {1})));
    binding.bindInput("steps", steps);
    endings.forEach(
        (expected, ending) -> {
          steps.copyFrom(new long[] {Long.MAX_VALUE});
          CompletableFuture<Void> run = binding.runAsync();
          CompletableFuture<String> seen =
              run.handle(
                  (unused, failure) -> {
                    steps.copyFrom(new long[] {3});
                    binding.run();
                    return failure == null ? "null" : failure.getClass().getSimpleName();
                  });
          ending.accept(run);
          assertThat(expected).endsWith(" " + seen.join());
          assertThat(read(binding, "y")).containsExactly(4);
          assertThat(run.complete(null)).isFalse();
        });
  }

  @Test
  void aTimeOutThatWaitsForAnOperatorHoldsUpNoOtherTimer() {
    OrtIoBinding binding = bound(Gate.session("gated"));
    Gate gate = Gate.shut();
    CompletableFuture<Void> run = binding.runAsync();
    gate.awaitBlocked(1);
    run.orTimeout(1, MILLISECONDS);
    assertThat(new CompletableFuture<>().completeOnTimeout("later", 20, MILLISECONDS).join())
        .isEqualTo("later");
    assertThat(run).isNotDone();
    gate.open();
    assertThatThrownBy(run::join).hasCauseInstanceOf(TimeoutException.class);
    assertThat(binding.runs()).isZero();
  }

  @Test
  void anInterruptEndsAWaitAndNotTheRun() {
    OrtIoBinding binding = bound(Gate.session("gated"));
    Gate gate = Gate.shut();
    binding.start();
    var waiter = Thread.currentThread();
    Thread.startVirtualThread(
        () -> {
          eventually("parking", () -> waiter.getState() == Thread.State.WAITING);
          waiter.interrupt();
        });
    assertRefused(CANCELLED, binding::await, "interrupted");
    assertThat(Thread.interrupted()).isTrue();
    assertRefused(BUSY, binding::run);
    gate.open();
    binding.await();
    assertThat(read(binding, "y")).containsExactly(4, 6);

    gate = Gate.shut();
    CompletableFuture<Void> run = binding.runAsync();
    waiter.interrupt();
    assertRefused(CANCELLED, binding::await, "interrupted");
    assertThatThrownBy(run::get).isInstanceOf(InterruptedException.class);
    gate.open();
    run.join();
  }

  @Test
  void aStartedRunThrowsItsErrorOnce() {
    OrtIoBinding binding = bound(Gate.session("gated"));
    Gate.failNextRun();
    binding.start();
    assertThatThrownBy(binding::await).hasMessageContaining("told to fail");
    binding.await();
    binding.start(); // Closing the binding must collect this one.
  }

  @Test
  void awaitingVirtualThreadsLeaveTheirCarriersFree() throws Exception {
    IoBindingSession session = Gate.session("gated");
    int waiters = Runtime.getRuntime().availableProcessors() + 2;
    List<OrtIoBinding> bindings = Stream.generate(() -> bound(session)).limit(waiters).toList();
    var started = new CountDownLatch(waiters);
    try (var threads = Executors.newVirtualThreadPerTaskExecutor();
        Gate unused = Gate.shut()) {
      for (OrtIoBinding binding : bindings) {
        threads.execute(
            () -> {
              binding.start();
              started.countDown();
              binding.await();
            });
      }
      started.await();
    }
    bindings.forEach(binding -> assertThat(read(binding, "y")).containsExactly(4, 6));
  }

  @Test
  void hundredsOfBlockedStagesStopNoFutureAndTakeFewThreads() throws InterruptedException {
    OrtIoBinding last = bound(open("linear"));
    int before = ManagementFactory.getThreadMXBean().getThreadCount();
    var blocked = new CountDownLatch(400);
    var release = new CompletableFuture<Void>();
    List<CompletableFuture<Void>> stages =
        stages(
            400,
            () -> {
              blocked.countDown();
              release.join();
            });
    blocked.await();
    int cores = Runtime.getRuntime().availableProcessors();
    assertThat(ManagementFactory.getThreadMXBean().getThreadCount() - before)
        .isLessThan(cores + 32);
    last.runAsync().thenRun(() -> release.complete(null));
    stages.forEach(CompletableFuture::join);
    assertThat(read(last, "y")).containsExactly(4, 6);
  }

  @Test
  @OnCpu
  void stagesThatOccupyEveryCarrierStopNoFuture() throws InterruptedException {
    IoBindingSession session = open("linear");
    int count = Runtime.getRuntime().availableProcessors() + 1;
    var occupied = new CountDownLatch(count);
    var release = new CompletableFuture<Void>();
    List<CompletableFuture<Void>> stages =
        stages(
            count,
            () -> {
              occupied.countDown();
              while (!release.isDone()) {
                Thread.onSpinWait();
              }
            });
    try {
      occupied.await();
      bound(session).runAsync().join();
      assertThat(stages).noneMatch(Future::isDone);
    } finally {
      release.complete(null);
    }
    stages.forEach(CompletableFuture::join);
  }
}
