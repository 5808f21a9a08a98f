package dev.ortbind;

import static dev.ortbind.testing.Fixtures.ON_CPU;
import static dev.ortbind.testing.Fixtures.bind;
import static dev.ortbind.testing.Fixtures.device;
import static dev.ortbind.testing.Fixtures.hostRows;
import static dev.ortbind.testing.Fixtures.open;
import static dev.ortbind.testing.Fixtures.rows;
import static dev.ortbind.testing.LeakCheck.own;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.ortbind.programs.RunOnce;
import dev.ortbind.programs.RunsWithoutAllocating;
import dev.ortbind.testing.Fixtures;
import dev.ortbind.testing.Jvm;
import dev.ortbind.testing.OnCpu;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;

class FlightRecorderTest {
  private static final String RUN = "dev.ortbind.Run";
  private static final String BATCH = "dev.ortbind.Batch";
  private static final String COPY = "dev.ortbind.Copy";

  @Test
  void eachWayToRunGivesOneEventWithItsCopies() throws IOException {
    IoBindingSession session = open("linear");
    OrtIoBinding binding = bind(session);
    OrtDeviceTensor x = hostRows(1, 2, 3, 4);
    binding.bindInput("x", x);
    binding.bindOutput("y", own(OrtDeviceMemorySpec.createCpu()));
    binding.run();

    List<RecordedEvent> events =
        record(
            RUN,
            () -> {
              binding.run();
              binding.start();
              binding.await();
              binding.runAsync().join();
              session.runWithBinding(Map.of("x", x), List.of()).close();
            });

    long moved = ON_CPU ? 0 : 16;
    assertThat(events)
        .extracting(event -> event.getLong("hostToDeviceBytes"))
        .containsExactly(moved, moved, moved, Long.MIN_VALUE);
    assertThat(events)
        .allSatisfy(
            event -> {
              assertThat(event.getLong("deviceToHostBytes"))
                  .isEqualTo(event.getLong("hostToDeviceBytes"));
              assertThat(event.getString("model")).endsWith("linear.onnx");
              assertThat(event.getString("device")).isEqualTo(session.device());
              assertThat(event.getBoolean("succeeded")).isTrue();
              assertThat(event.getDuration()).isPositive();
            });
  }

  @Test
  void aRunThatFailsSaysSo() throws IOException {
    IoBindingSession session = Fixtures.openWithKernels("reshape");
    Map<String, OrtDeviceTensor> misfit =
        Map.of(
            "x", own(OrtDeviceTensor.of(new float[4])),
            "shape", own(OrtDeviceTensor.of(new long[] {3})));
    OrtIoBinding binding = bind(session);
    misfit.forEach(binding::bindInput);

    List<RecordedEvent> events =
        record(
            RUN,
            () -> {
              assertThatThrownBy(binding::run).isInstanceOf(OrtBindException.class);
              binding.start();
              assertThatThrownBy(binding::await).isInstanceOf(OrtBindException.class);
              assertThatThrownBy(() -> session.runWithBinding(misfit, List.of()))
                  .isInstanceOf(OrtBindException.class);
            });

    assertThat(events).hasSize(3).noneMatch(event -> event.getBoolean("succeeded"));
  }

  @Test
  void eachCopySaysWhatWentWhere() throws IOException {
    OrtDeviceTensor onDevice = rows(1, 2, 3, 4);
    String there = onDevice.memoryName();

    List<RecordedEvent> events =
        record(
            COPY,
            () -> {
              OrtDeviceTensor onHost = hostRows(5, 6, 7, 8);
              onDevice.copyFrom(onHost);
              onDevice.copyFrom(new float[4]);
              onDevice.copyTo(3, new float[1]);
              onDevice.slice(0, 0, 1).close();
              onHost.copy(device()).close();
              own(onDevice.copyToAsync(onHost)).await();
            });

    assertThat(events)
        .extracting(
            event -> event.getString("source"),
            event -> event.getString("target"),
            event -> event.getLong("bytes"),
            event -> event.getBoolean("asynchronous"))
        .containsExactly(
            tuple("java", "cpu", 16L, false),
            tuple("cpu", there, 16L, false),
            tuple("java", there, 16L, false),
            tuple(there, "java", 4L, false),
            tuple(there, there, 8L, false),
            tuple("cpu", there, 16L, false),
            tuple(there, "cpu", 16L, true));
  }

  @Test
  void eachBatchOfARecordingGivesOneEvent() throws IOException {
    IoBindingSession session = Fixtures.openWithKernels("table_of_bytes");
    OrtBatcher batcher =
        own(OrtBatcher.builder(session).padding("x", 0).adaptive(false).concurrentRuns(1).build());
    Runnable threeThenOne =
        () -> {
          batcher.pause();
          var futures = List.of(batcher.submit(bytes(2, 3)), batcher.submit(bytes(1, 5)));
          batcher.resume();
          futures.forEach(future -> future.join().close());
          batcher.run(bytes(1, 2)).close();
        };

    for (int recording = 0; recording < 2; recording++) {
      threeThenOne.run();
      List<RecordedEvent> events = record(BATCH, threeThenOne);

      assertThat(events)
          .extracting(
              event -> event.getLong("requests"),
              event -> event.getLong("rows"),
              event -> event.getLong("tokens"),
              event -> event.getLong("paddedTokens"))
          .containsExactly(tuple(2L, 3L, 11L, 15L), tuple(1L, 1L, 2L, 2L));
      assertThat(events.getFirst().getString("model")).endsWith("table_of_bytes.onnx");
      assertThat(events.getFirst().getDuration("waiting")).isPositive();
      assertThat(events.getFirst().getDuration("running")).isPositive();
    }
  }

  @Test
  @OnCpu
  void withNoRecordingARunAllocatesNothingEvenWithoutEscapeAnalysis() {
    assertThat(new Jvm().run(RunsWithoutAllocating.class).ok()).contains("allocated 0 bytes");
  }

  @Test
  @OnCpu
  void aJavaRuntimeWithoutTheRecorderRunsModels() {
    assertThat(new Jvm().flag("--limit-modules=java.base").run(RunOnce.class).ok())
        .contains("[4.0, 6.0]");
  }

  private static Map<String, OrtDeviceTensor> bytes(int rows, int length) {
    var data = ByteBuffer.allocate(rows * length);
    return Map.of("x", own(OrtDeviceTensor.of(data, ElementType.UINT8, rows, length)));
  }

  /** The events of one name, in the order of their starts. */
  private static List<RecordedEvent> record(String name, Runnable action) throws IOException {
    Path file = Files.createTempFile("ortbind-test", ".jfr");
    try (var recording = new Recording()) {
      recording.enable(name);
      recording.start();
      action.run();
      recording.stop();
      recording.dump(file);
      return RecordingFile.readAllEvents(file).stream()
          .filter(event -> event.getEventType().getName().equals(name))
          .sorted(Comparator.comparing(RecordedEvent::getStartTime))
          .toList();
    } finally {
      Files.delete(file);
    }
  }
}
