package dev.ortbind;

import static dev.ortbind.OrtBindException.Code.FAILED;
import static dev.ortbind.OrtBindException.Code.TIMED_OUT;
import static dev.ortbind.testing.Fixtures.TARGET;
import static dev.ortbind.testing.Fixtures.assertRefused;
import static dev.ortbind.testing.Fixtures.bind;
import static dev.ortbind.testing.Fixtures.hostRows;
import static dev.ortbind.testing.Fixtures.open;
import static dev.ortbind.testing.Fixtures.read;
import static dev.ortbind.testing.Fixtures.rows;
import static dev.ortbind.testing.LeakCheck.own;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ortbind.testing.Fixtures;
import dev.ortbind.testing.Gate;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Runs that read what another writes. A producer turns (1, 1) into (4, 6); a reader, (22, 32). */
class OrderedRunsTest {
  // The software driver takes a millisecond for each run.
  private static final boolean SLOW = TARGET.equals("webgpu");

  private static OrtIoBinding producer(IoBindingSession session, OrtDeviceTensor target) {
    OrtIoBinding binding = bind(session);
    binding.bindInput("x", rows(1, 1));
    binding.bindOutput("y", target);
    return binding;
  }

  private static List<OrtIoBinding> readers(OrtDeviceTensor source, int count) {
    IoBindingSession session = open("linear");
    List<OrtIoBinding> readers = Stream.generate(() -> bind(session)).limit(count).toList();
    readers.forEach(reader -> reader.bindInput("x", source));
    return readers;
  }

  /** All threads of the process but the JVM's compilers and collectors, which come and go. */
  private static long threads() throws IOException {
    try (Stream<Path> tasks = Files.list(Path.of("/proc/self/task"))) {
      return tasks.filter(OrderedRunsTest::isCounted).count();
    }
  }

  private static boolean isCounted(Path task) {
    try {
      return !Files.readString(task.resolve("comm")).matches("(?s)(C[12] |GC |G1 ).*");
    } catch (IOException ended) {
      return false;
    }
  }

  @Test
  void oneWriterAndSixHundredReadersAllGoOn() throws Exception {
    OrtDeviceTensor shared = rows(4, 6);
    List<OrtIoBinding> readers = readers(shared, 600);
    OrtIoBinding writer = producer(open("linear"), shared);
    int rounds = SLOW ? 2 : 5;
    var loops = new ArrayList<Future<?>>();
    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      for (OrtIoBinding reader : readers) {
        loops.add(
            threads.submit(
                () -> {
                  for (int round = 0; round < rounds; round++) {
                    reader.runAsync().join();
                    assertThat(read(reader, "y")).containsExactly(22, 32);
                  }
                }));
      }
      do {
        writer.runAsync().join();
      } while (!loops.stream().allMatch(Future::isDone));
    }
    for (Future<?> loop : loops) {
      loop.get();
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void tenThousandRunsInFlightUseNoMoreThreadsThanTen() throws IOException {
    OrtDeviceTensor shared = rows(0, 0);
    List<OrtIoBinding> readers = readers(shared, SLOW ? 1000 : 10_000);
    OrtIoBinding producer = producer(Gate.session("gated"), shared);
    Gate gate = Gate.shut();
    var runs = new ArrayList<>(List.of(producer.runAsync()));
    gate.awaitBlocked(1);
    readers.stream().limit(10).forEach(reader -> runs.add(reader.runAsync()));
    long withTen = threads();
    readers.stream().skip(10).forEach(reader -> runs.add(reader.runAsync()));
    assertThat(threads()).isLessThanOrEqualTo(withTen);
    assertThat(runs).noneMatch(Future::isDone);

    gate.open();
    runs.forEach(CompletableFuture::join);
    // The core's workers and the carriers of virtual threads, and a few helpers of each.
    int cores = Runtime.getRuntime().availableProcessors();
    assertThat(threads()).isLessThanOrEqualTo(withTen + Math.max(cores, 4) + cores + 8);
    readers.forEach(reader -> assertThat(read(reader, "y")).containsExactly(22, 32));
  }

  @Test
  void aBacklogHoldsUpNoOtherRunAndNoTimeOutOrCancel() {
    OrtDeviceTensor shared = rows(0, 0);
    List<OrtIoBinding> readers = readers(shared, 302);
    OrtIoBinding producer = producer(Gate.session("gated"), shared);
    // On the CPU, since WebGPU serves one run at a time.
    OrtIoBinding unrelated = bind(own(Fixtures.builder("linear").device("cpu").open()));
    unrelated.bindInput("x", hostRows(1, 1));
    Gate gate = Gate.shut();
    producer.start();
    gate.awaitBlocked(1);
    List<OrtIoBinding> backlog = readers.subList(2, readers.size());
    backlog.forEach(OrtIoBinding::start);

    unrelated.runAsync().join();
    assertThat(read(unrelated, "y")).containsExactly(4, 6);
    readers.get(0).setTimeout(Duration.ofMillis(1));
    readers.get(0).start();
    assertRefused(TIMED_OUT, readers.get(0)::await);
    assertThat(readers.get(1).runAsync().cancel(true)).isTrue();

    gate.open();
    for (OrtIoBinding reader : backlog) {
      reader.await();
      assertThat(read(reader, "y")).containsExactly(22, 32);
    }
  }

  /** Returns when the run has failed and been collected, though nobody has waited on its future. */
  private static CompletableFuture<Void> failUnseen(OrtIoBinding producer) {
    Gate.failNextRun();
    CompletableFuture<Void> run = producer.runAsync();
    assertThat(run.handle((nothing, failure) -> failure).join()).hasMessageContaining("told to");
    return run;
  }

  @Test
  void aConsumerThatStartsAfterItsProducersFutureHasFailedFailsToo() {
    OrtDeviceTensor stale = rows(-777, -777);
    OrtIoBinding producer = producer(Gate.session("gated"), stale);
    OrtIoBinding consumer = readers(stale, 1).getFirst();
    assertThat(failUnseen(producer)).isCompletedExceptionally();
    producer.await(); // It throws nothing for a future, so it tells nothing either.
    assertRefused(FAILED, consumer::run, "was to write an input");

    producer.close();
    assertRefused(FAILED, consumer::run, "was to write an input");
    assertRefused(FAILED, () -> open("linear").runWithBinding(Map.of("x", stale), List.of("y")));
    stale.copyFrom(new float[] {4, 6});
    consumer.run();
    assertThat(read(consumer, "y")).containsExactly(22, 32);
  }

  @Test
  void aFailureThatWasWaitedForOrRetriedSpoilsNoLaterRun() {
    OrtDeviceTensor shared = rows(0, 0);
    OrtIoBinding producer = producer(Gate.session("gated"), shared);
    OrtIoBinding consumer = readers(shared, 1).getFirst();
    List<Consumer<CompletableFuture<Void>>> reactions =
        List.of(
            run -> assertThatThrownBy(run::join).hasMessageContaining("told to"),
            run -> assertThatThrownBy(run::get).hasMessageContaining("told to"),
            run -> assertThatThrownBy(() -> run.get(1, MINUTES)).hasMessageContaining("told to"),
            run -> producer.run());
    for (Consumer<CompletableFuture<Void>> reaction : reactions) {
      CompletableFuture<Void> run = failUnseen(producer);
      assertRefused(FAILED, consumer::run);
      reaction.accept(run);
      consumer.run();
    }
    assertThat(read(consumer, "y")).containsExactly(22, 32);

    Gate.failNextRun();
    producer.start();
    assertThatThrownBy(producer::await).hasMessageContaining("told to");
    consumer.run();

    CompletableFuture<Void> earlier = failUnseen(producer);
    assertThat(failUnseen(producer)).isCompletedExceptionally();
    assertThatThrownBy(earlier::join).hasMessageContaining("told to");
    assertRefused(FAILED, consumer::run, "was to write an input");
  }

  @Test
  void aConsumerFailsWithItsProducerHoweverOftenThatIsRetried() {
    OrtDeviceTensor slow = rows(0, 0);
    OrtDeviceTensor stale = rows(-777, -777);
    OrtIoBinding first = producer(Gate.session("gated"), slow);
    // It waits for the first, so no attempt can succeed while the gate is shut.
    OrtIoBinding second = readers(slow, 1).getFirst();
    second.bindOutput("y", stale);
    OrtIoBinding consumer = bind(open("linear_pair"));
    consumer.bindInput("a", slow);
    consumer.bindInput("b", stale);
    Gate gate = Gate.shut();
    first.start();
    gate.awaitBlocked(1);
    CompletableFuture<Void> attempt = second.runAsync();
    consumer.start();
    assertThat(attempt.cancel(true)).isTrue();
    second.setTimeout(Duration.ofMillis(1));
    assertRefused(TIMED_OUT, second::run);
    gate.open();
    first.await();
    second.setTimeout(Duration.ZERO);
    second.run();

    assertRefused(FAILED, consumer::await);
    consumer.run();
    assertThat(read(consumer, "q")).containsExactly(22 + 3 * 32, 2 * 22 + 4 * 32);
  }
}
