package dev.ortbind;

import static dev.ortbind.testing.Fixtures.assertClosed;
import static dev.ortbind.testing.Fixtures.assertRefused;
import static dev.ortbind.testing.Fixtures.eventually;
import static dev.ortbind.testing.Fixtures.hostRows;
import static dev.ortbind.testing.Fixtures.open;
import static dev.ortbind.testing.LeakCheck.own;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ortbind.OrtBindException.Code;
import dev.ortbind.testing.Gate;
import dev.ortbind.testing.Segments;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

class BatcherTest {
  private static OrtBatcher.Builder oneLane(String model) {
    return OrtBatcher.builder(Gate.session(model)).concurrentRuns(1).adaptive(false);
  }

  private static Map<String, OrtDeviceTensor> x(float... values) {
    return Map.of("x", hostRows(values));
  }

  private static float[] y(OrtRunResult result) {
    try (result) {
      return result.get("y").toFloatArray();
    }
  }

  private static void assertFails(Code code, CompletableFuture<OrtRunResult> future) {
    assertRefused(
        code,
        () -> {
          throw assertThrows(CompletionException.class, future::join).getCause();
        });
  }

  @Test
  void platformAndVirtualThreadsEachGetTheirOwnRows() throws Exception {
    OrtBatcher batcher = own(OrtBatcher.builder(open("linear_tokens")).padding("x", 0.5).build());
    for (var threads : new Thread.Builder[] {Thread.ofPlatform(), Thread.ofVirtual()}) {
      var answers = new ArrayList<Future<float[]>>();
      try (ExecutorService pool = Executors.newFixedThreadPool(16, threads.factory())) {
        for (int i = 0; i < 200; i++) {
          float[] values = new float[2 * (1 + i % 5)];
          values[values.length - 2] = i;
          answers.add(
              pool.submit(
                  () -> {
                    try (var x = OrtDeviceTensor.of(values, 1, values.length / 2, 2)) {
                      return y(batcher.run(Map.of("x", x)));
                    }
                  }));
        }
      }
      for (int i = 0; i < answers.size(); i++) {
        assertThat(answers.get(i).get()).hasSize(2 * (1 + i % 5)).endsWith(i, 2f * i);
      }
    }
    assertThat(batcher.statistics().requests().succeeded()).isEqualTo(400);
  }

  @Test
  void inputsMayBeClosedOnceTheyAreSubmitted() {
    OrtBatcher batcher = own(oneLane("gated").build());
    Gate gate = Gate.shut();
    var first = batcher.submit(x(0, 0));
    gate.awaitBlocked(1);
    var plain = batcher.submit(x(3, 4));
    CompletableFuture<OrtRunResult> wrapped;
    try (Arena arena = Arena.ofConfined();
        var x = OrtDeviceTensor.wrap(Segments.floats(arena, 1, 2), ElementType.FLOAT32, 1, 2)) {
      wrapped = batcher.submit(Map.of("x", x));
    }
    gate.open();
    assertThat(y(first.join())).containsExactly(0, 0);
    assertThat(y(plain.join())).containsExactly(15, 22);
    assertThat(y(wrapped.join())).containsExactly(7, 10);
    OrtBatcherStatistics statistics = batcher.statistics();
    assertThat(statistics.batchRows().max()).isEqualTo(2);
    assertThat(statistics.waitingMicros().count()).isEqualTo(3);
    assertThat(statistics.unbatchedBecause()).isEmpty();
  }

  @Test
  void endingAFutureEarlyTakesItsRequestOutOfTheQueue() {
    OrtBatcher batcher = own(oneLane("gated").build());
    Gate gate = Gate.shut();
    var first = batcher.submit(x(1, 2));
    gate.awaitBlocked(1);
    var cancelled = batcher.submit(x(1, 2));
    assertThat(cancelled.cancel(true)).isTrue();
    assertThrows(CancellationException.class, cancelled::join);
    var late = batcher.submit(x(1, 2)).orTimeout(1, TimeUnit.MILLISECONDS);
    assertThat(assertThrows(CompletionException.class, late::join))
        .hasCauseInstanceOf(TimeoutException.class);
    var brief = new OrtRequestOptions().timeout(Duration.ofMillis(1));
    assertFails(Code.TIMED_OUT, batcher.submit(x(1, 2), brief));
    assertThat(batcher.statistics().requests().queued()).isZero();
    gate.open();
    assertThat(y(first.join())).containsExactly(7, 10);
    assertThat(batcher.statistics().batchRows().count()).isEqualTo(1);
  }

  @Test
  void aFullQueueRefusesOrMakesTheCallerWait() throws Exception {
    OrtBatcher batcher = own(oneLane("gated").maxQueuedRequests(1).build());
    Gate gate = Gate.shut();
    var x = x(1, 2);
    var running = batcher.submit(x);
    gate.awaitBlocked(1);
    var queued = batcher.submit(x);
    assertRefused(Code.QUEUE_FULL, () -> batcher.run(x));
    var brief = new OrtRequestOptions().waitForRoom(Duration.ofMillis(5));
    assertRefused(Code.QUEUE_FULL, () -> batcher.submit(x, brief));
    var patient = new FutureTask<>(() -> y(batcher.run(x, new OrtRequestOptions().waitForRoom())));
    Thread.ofPlatform().start(patient);
    assertThrows(TimeoutException.class, () -> patient.get(30, TimeUnit.MILLISECONDS));
    gate.open();
    assertThat(patient.get()).isEqualTo(y(running.join())).isEqualTo(y(queued.join()));
    assertThat(batcher.statistics().requests().refused()).isEqualTo(2);
  }

  @Test
  void interruptingAVirtualThreadCancelsItsRequest() throws Exception {
    OrtBatcher batcher = own(oneLane("gated").build());
    Gate gate = Gate.shut();
    var x = x(1, 2);
    var running = batcher.submit(x);
    gate.awaitBlocked(1);
    var caller =
        new FutureTask<>(
            () -> {
              assertRefused(Code.CANCELLED, () -> batcher.run(x));
              return Thread.currentThread().isInterrupted();
            });
    Thread thread = Thread.startVirtualThread(caller);
    eventually("the request to be queued", () -> batcher.statistics().requests().queued() == 1);
    thread.interrupt();
    assertThat(caller.get()).isTrue();
    gate.open();
    running.join().close();
  }

  @Test
  void closingEndsTheFuturesThatWait() {
    OrtBatcher batcher = own(oneLane("gated").maxDelay(Duration.ofMinutes(30)).build());
    var waiting = batcher.submit(x(1, 2));
    batcher.close();
    assertThat(waiting).isDone();
    assertFails(Code.CANCELLED, waiting);
    assertClosed(() -> batcher.run(x(1, 2)));
  }

  @Test
  void mistakesAreThrownAtOnce() {
    IoBindingSession session = open("linear");
    assertRefused(Code.UNKNOWN_NAME, () -> OrtBatcher.builder(session).outputs("z").build(), "'z'");
    OrtBatcher batcher = own(OrtBatcher.builder(session, open("linear")).build());
    session.close();
    assertRefused(Code.UNKNOWN_NAME, () -> batcher.submit(Map.of("z", hostRows(1, 2))), "'z'");
    assertRefused(Code.INVALID_STATE, batcher::openStream, "state");
    batcher.warmUp(x(1, 2));
    assertThat(batcher.statistics().bestBatchTokens()).isPositive();
    assertThat(y(batcher.run(x(1, 2)))).containsExactly(7, 10);
  }

  @Test
  void aChunksFutureFailsOnlyIfItsStateHasNotAdvanced() {
    var builder = OrtBatcher.builder(open("linear_stream")).state("next_total", "total");
    OrtStream stream = own(own(builder.build()).openStream());
    var one = x(1, 0);
    int total = 0;
    for (int i = 0; i < 200; i++) {
      var chunk = stream.submit(one);
      if (i % 3 == 0 || !chunk.cancel(false)) {
        total++;
        assertThat(y(chunk.join())).containsExactly(total, 2f * total);
      }
    }
    assertThat(y(stream.run(x(0, 0)))).containsExactly(total, 2f * total);
  }
}
