package dev.ortbind;

import static dev.ortbind.ElementType.FLOAT32;
import static dev.ortbind.OrtBindException.Code.CANCELLED;
import static dev.ortbind.OrtBindException.Code.INVALID_STATE;
import static dev.ortbind.OrtBindException.Code.TIMED_OUT;
import static dev.ortbind.testing.Fixtures.TARGET;
import static dev.ortbind.testing.Fixtures.assertClosed;
import static dev.ortbind.testing.Fixtures.assertRefused;
import static dev.ortbind.testing.Fixtures.bind;
import static dev.ortbind.testing.Fixtures.eventually;
import static dev.ortbind.testing.Fixtures.open;
import static dev.ortbind.testing.Fixtures.read;
import static dev.ortbind.testing.Fixtures.rows;
import static dev.ortbind.testing.LeakCheck.own;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ortbind.testing.Gate;
import dev.ortbind.testing.Segments;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PoolTest {
  private static OrtBindingPool pool(int size) {
    return own(OrtBindingPool.create(bind(open("linear")), size));
  }

  private static void assertServes(OrtBindingPool pool, int request) {
    try (OrtIoBinding binding = pool.take();
        var x = OrtDeviceTensor.of(new float[] {request, 0}, 1, 2)) {
      binding.bindInput("x", x);
      binding.runAsync().join();
      assertThat(read(binding, "y")).containsExactly(request, 2 * request);
    }
  }

  /** Starts a call, and returns once it is waiting. */
  private static Thread waiting(Runnable call, CompletableFuture<Boolean> done) {
    Thread thread =
        Thread.ofVirtual()
            .uncaughtExceptionHandler((unused, failure) -> done.completeExceptionally(failure))
            .start(
                () -> {
                  call.run();
                  done.complete(Thread.currentThread().isInterrupted());
                });
    eventually("parking", () -> thread.getState() == Thread.State.TIMED_WAITING);
    return thread;
  }

  @Test
  void nothingOfOneCallerReachesTheNext() {
    OrtIoBinding prototype = bind(open("state_rnn"));
    prototype.bindState("h_out", "h_in");
    OrtBindingPool pool = own(OrtBindingPool.create(prototype, 1));
    OrtIoBinding first = pool.take();
    first.bindInput("x", rows(1, 2));
    first.run();
    first.close();
    try (OrtIoBinding second = pool.take()) {
      assertClosed(first::run);
      first.close();
      assertRefused(INVALID_STATE, () -> second.output("y"));
      assertRefused(INVALID_STATE, second::run, "x");
      second.bindInput("x", rows(1, 1));
      second.run();
      assertThat(read(second, "y")).containsExactly(10, 10);
      assertRefused(TIMED_OUT, () -> pool.take(Duration.ofMillis(10)), "in use");
    }
  }

  @Test
  void eachSlotHasItsOwnBuffers() {
    OrtIoBinding prototype = bind(open("linear"));
    try (Arena arena = Arena.ofConfined()) {
      prototype.bindInput("x", own(OrtDeviceTensor.wrap(arena.allocate(8, 8), FLOAT32, 1, 2)));
      prototype.bindOutput("y", rows(0, 0));
      OrtBindingPool pool = own(OrtBindingPool.create(prototype, 2));
      OrtIoBinding first = own(pool.take());
      OrtIoBinding second = own(pool.take());
      own(first.input("x")).copyFrom(new float[] {1, 0});
      own(second.input("x")).copyFrom(new float[] {0, 1});
      first.runAsync().join();
      second.run();
      assertThat(read(first, "y")).containsExactly(1, 2);
      assertThat(read(second, "y")).containsExactly(3, 4);
    }
  }

  @Test
  void aPoolOutlivesTheMemoryThatItsPrototypeWrapped() {
    OrtIoBinding prototype = bind(open("linear"));
    OrtBindingPool pool;
    try (Arena arena = Arena.ofShared()) {
      MemorySegment x = Segments.floats(arena, 1, 1).asReadOnly();
      prototype.bindInput("x", own(OrtDeviceTensor.wrap(x, FLOAT32, 1, 2)));
      pool = own(OrtBindingPool.create(prototype, 1));
    }
    OrtIoBinding binding = own(pool.take());
    binding.run();
    assertThat(read(binding, "y")).containsExactly(4, 6);
  }

  @Test
  void closingFailsEveryWaiterAndNoHolder() {
    OrtBindingPool pool = pool(1);
    OrtIoBinding held = own(pool.take());
    var waiters = List.of(new CompletableFuture<Boolean>(), new CompletableFuture<Boolean>());
    waiters.forEach(done -> waiting(() -> assertClosed(pool::take), done));
    pool.close();
    waiters.forEach(CompletableFuture::join);
    held.bindInput("x", rows(1, 1));
    held.run();
    assertThat(read(held, "y")).containsExactly(4, 6);
  }

  @Test
  void anInterruptedWaiterStaysInterrupted() {
    OrtBindingPool pool = pool(1);
    own(pool.take());
    var interrupted = new CompletableFuture<Boolean>();
    waiting(() -> assertRefused(CANCELLED, pool::take), interrupted).interrupt();
    assertThat(interrupted.join()).isTrue();
  }

  @Test
  void aWaitForABindingThatWasClosedDuringItsRunCanBeInterrupted() {
    OrtBindingPool pool = own(OrtBindingPool.create(bind(Gate.session("gated")), 1));
    OrtIoBinding binding = pool.take();
    binding.bindInput("x", rows(1, 1));
    Gate gate = Gate.shut();
    CompletableFuture<Void> run = CompletableFuture.runAsync(binding::run);
    gate.awaitBlocked(1);
    binding.close();
    assertRefused(TIMED_OUT, () -> pool.take(Duration.ofMillis(5)), "in use");
    var interrupted = new CompletableFuture<Boolean>();
    waiting(() -> assertRefused(CANCELLED, pool::take), interrupted).interrupt();
    assertThat(interrupted.join()).isTrue();
    gate.open();
    run.join();
    assertServes(pool, 1);
  }

  @Test
  void tenThousandVirtualThreadsEachGetTheirOwnResult() throws Exception {
    OrtBindingPool pool = pool(4);
    // The software driver takes a millisecond for each run.
    int requests = TARGET.equals("webgpu") ? 1000 : 10_000;
    var results = new ArrayList<Future<?>>();
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      IntStream.range(0, requests)
          .forEach(i -> results.add(threads.submit(() -> assertServes(pool, i))));
    }
    for (Future<?> result : results) {
      result.get();
    }
  }

  @Test
  void sixteenThreadsShareOneSession() throws Exception {
    IoBindingSession session = open("linear");
    var results = new ArrayList<Future<?>>();
    try (ExecutorService threads = Executors.newFixedThreadPool(16)) {
      IntStream.range(0, 800)
          .forEach(
              i ->
                  results.add(
                      threads.submit(
                          () -> {
                            try (var x = OrtDeviceTensor.of(new float[] {0, i}, 1, 2);
                                var result = session.runWithBinding(Map.of("x", x), List.of("y"))) {
                              assertThat(result.get("y").toFloatArray())
                                  .containsExactly(3 * i, 4 * i);
                            }
                          })));
    }
    for (Future<?> result : results) {
      result.get();
    }
  }
}
