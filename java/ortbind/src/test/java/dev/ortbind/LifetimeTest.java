package dev.ortbind;

import static dev.ortbind.ElementType.FLOAT32;
import static dev.ortbind.testing.Fixtures.DEVICE;
import static dev.ortbind.testing.Fixtures.assertClosed;
import static dev.ortbind.testing.Fixtures.bind;
import static dev.ortbind.testing.Fixtures.eventually;
import static dev.ortbind.testing.Fixtures.open;
import static dev.ortbind.testing.Fixtures.read;
import static dev.ortbind.testing.Fixtures.rows;
import static dev.ortbind.testing.LeakCheck.own;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ortbind.testing.Fixtures;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class LifetimeTest {
  private final Logger logger = Logger.getLogger("dev.ortbind");
  private final List<LogRecord> reports = Collections.synchronizedList(new ArrayList<>());

  @BeforeEach
  void captureReports() {
    logger.setFilter(report -> !reports.add(report));
  }

  @AfterEach
  void stopCapturing() {
    logger.setFilter(null);
    OrtNativeLibrary.traceLeaks(false);
  }

  private static void collectUntilNothingLives() {
    eventually(
        "the reaper",
        () -> {
          System.gc();
          return OrtNativeLibrary.liveObjects() == 0;
        });
  }

  private static long residentBytes() throws IOException {
    String pages = Files.readString(Path.of("/proc/self/statm")).split(" ", -1)[1];
    return Long.parseLong(pages) * 4096;
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, architectures = "amd64")
  void closingASessionGivesTheHolesInTheHeapBack() throws Exception {
    IoBindingSession session = Fixtures.builder("linear").open();
    // 256 MiB in blocks that are too small for malloc to map, with every 16th kept in use.
    List<OrtDeviceTensor> freed = new ArrayList<>();
    float[] block = new float[16 * 1024];
    for (int i = 0; i < 4096; i++) {
      OrtDeviceTensor tensor = own(OrtDeviceTensor.of(block));
      if (i % 16 != 15) {
        freed.add(tensor);
      }
    }
    freed.forEach(OrtDeviceTensor::close);
    long before = residentBytes();
    session.close();
    assertThat(before - residentBytes()).isGreaterThan(128L << 20);
  }

  @Test
  void fiveRelatedObjectsCloseInAll120Orders() throws Exception {
    for (int order = 0; order < 120; order++) {
      IoBindingSession session = Fixtures.builder("linear").open();
      var spec = OrtDeviceMemorySpec.of(DEVICE);
      var x = OrtDeviceTensor.allocate(spec, FLOAT32, 1, 2);
      var binding = new OrtIoBinding(session);
      x.copyFrom(new float[] {1, 1});
      binding.bindInput("x", x);
      binding.bindOutput("y", spec);
      binding.run();
      OrtDeviceTensor y = binding.output("y");
      var remaining = new ArrayList<AutoCloseable>(List.of(session, spec, x, binding, y));
      // The digits of the order, in the factorial number system, choose what closes next.
      for (int digits = order; !remaining.isEmpty(); digits /= remaining.size() + 1) {
        AutoCloseable next = remaining.remove(digits % remaining.size());
        next.close();
        next.close();
        if (remaining.contains(binding)) {
          binding.run();
          assertThat(read(binding, "y")).containsExactly(4, 6);
        }
        if (remaining.contains(y)) {
          assertThat(y.toFloatArray()).containsExactly(4, 6);
        }
      }
      assertThat(OrtNativeLibrary.liveObjects()).as("after order %d", order).isZero();
    }
  }

  @Test
  void aClosedObjectRefusesEvenWhatItRemembers() {
    IoBindingSession session = open("linear");
    OrtIoBinding binding = bind(session);
    OrtDeviceTensor tensor = rows(1, 2);
    tensor.close();
    assertClosed(tensor::shape);
    assertClosed(() -> binding.bindInput("x", tensor));
    assertThat(tensor).hasToString("closed tensor");
    session.close();
    assertClosed(session::inputs);
    assertClosed(() -> new OrtIoBinding(session));
    binding.close();
    assertClosed(binding::run);
  }

  @Test
  void tenThousandForgottenTensorsAreFreedAndReported() {
    for (int i = 0; i < 10_000; i++) {
      OrtDeviceTensor.of(new float[4]);
      OrtDeviceTensor.of(new float[4]).close();
    }
    collectUntilNothingLives();
    assertThat(OrtNativeLibrary.liveBytes()).isZero();
    assertThat(reports).hasSize(10_000);
    assertThat(reports.getFirst().getMessage()).contains("OrtDeviceTensor", "traceLeaks");
  }

  @Test
  void aLoggerThatThrowsAnErrorStopsNoFreeing() {
    logger.setFilter(
        unused -> {
          throw new OutOfMemoryError("in a logger");
        });
    for (int round = 0; round < 2; round++) {
      OrtDeviceTensor.of(new float[4]);
      collectUntilNothingLives();
    }
    assertThat(OrtNativeLibrary.liveBytes()).isZero();
  }

  @Test
  void aForgottenBindingFinishesItsRunsAndIsFreed() {
    try (IoBindingSession session = Fixtures.builder("linear").open();
        var x = OrtDeviceTensor.of(new float[] {1, 1}, 1, 2)) {
      for (Consumer<OrtIoBinding> start :
          List.<Consumer<OrtIoBinding>>of(OrtIoBinding::start, each -> each.runAsync().join())) {
        var binding = new OrtIoBinding(session);
        binding.bindInput("x", x);
        start.accept(binding);
      }
    }
    collectUntilNothingLives();
    assertThat(reports).hasSize(2).allMatch(each -> each.getMessage().contains("OrtIoBinding"));
  }

  @Test
  void tracingNamesThePlaceThatLeaked() {
    OrtNativeLibrary.traceLeaks(true);
    Fixtures.builder("linear").open();
    collectUntilNothingLives();
    assertThat(reports).hasSize(1);
    assertThat(reports.getFirst().getMessage()).contains("IoBindingSession");
    assertThat(reports.getFirst().getThrown())
        .hasStackTraceContaining("tracingNamesThePlaceThatLeaked");
  }

  @Test
  void aForgottenBindingGoesBackToItsPool() {
    OrtBindingPool pool = own(OrtBindingPool.create(bind(open("linear")), 1));
    pool.take();
    eventually(
        "the report",
        () -> {
          System.gc();
          return !reports.isEmpty();
        });
    assertThat(own(pool.take()).runs()).isZero();
  }

  @Test
  void aViewInAnAutomaticArenaIsFreedWithIt() {
    try (var tensor = OrtDeviceTensor.of(new float[] {1})) {
      assertThat(tensor.view(Arena.ofAuto()).get(JAVA_FLOAT, 0)).isEqualTo(1);
    }
    collectUntilNothingLives();
    assertThat(reports).isEmpty();
  }
}
