package dev.ortbind;

import static dev.ortbind.OrtBindException.Code.COPY_REFUSED;
import static dev.ortbind.OrtBindException.Code.FAILED;
import static dev.ortbind.OrtBindException.Code.INVALID_ARGUMENT;
import static dev.ortbind.OrtBindException.Code.INVALID_STATE;
import static dev.ortbind.OrtBindException.Code.SHAPE_MISMATCH;
import static dev.ortbind.OrtBindException.Code.TYPE_MISMATCH;
import static dev.ortbind.OrtBindException.Code.UNKNOWN_NAME;
import static dev.ortbind.testing.Fixtures.ON_CPU;
import static dev.ortbind.testing.Fixtures.assertRefused;
import static dev.ortbind.testing.Fixtures.bind;
import static dev.ortbind.testing.Fixtures.device;
import static dev.ortbind.testing.Fixtures.hostRows;
import static dev.ortbind.testing.Fixtures.open;
import static dev.ortbind.testing.Fixtures.read;
import static dev.ortbind.testing.Fixtures.rows;
import static dev.ortbind.testing.LeakCheck.own;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.ortbind.testing.Gate;
import dev.ortbind.testing.OnCpu;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class BindingTest {
  @Test
  void eachRunReadsItsInputAnew() {
    OrtIoBinding binding = bind(open("linear"));
    for (OrtDeviceTensor x : List.of(hostRows(1, 0), rows(1, 0))) {
      binding.bindInput("x", x);
      binding.run();
      x.copyFrom(new float[] {0, 1});
      binding.run();
      assertThat(read(binding, "y")).containsExactly(3, 4);
    }
    assertThat(binding.runs()).isEqualTo(4);
    assertThat(binding.transfers().hostToDeviceBytes()).isEqualTo(ON_CPU ? 0 : 16);
  }

  @Test
  void heldResultsStayWhileShapesChange() {
    OrtIoBinding binding = bind(open("linear"));
    binding.bindOutput("y", device());
    var results = new ArrayList<OrtDeviceTensor>();
    for (OrtDeviceTensor x : List.of(rows(1, 0), rows(0, 1), rows(), rows(1, 1, 2, 2))) {
      binding.bindInput("x", x);
      binding.run();
      results.add(own(binding.output("y")));
    }
    assertThat(results)
        .extracting(OrtDeviceTensor::toFloatArray)
        .containsExactly(
            new float[] {1, 2}, new float[] {3, 4}, new float[0], new float[] {4, 6, 8, 12});
  }

  @Test
  void oneSessionFeedsAnotherWithNoCopy() {
    OrtIoBinding first = bind(open("linear"));
    OrtIoBinding second =
        own(new OrtIoBinding(open("linear"), new OrtBindingOptions().strict(true)));
    OrtDeviceTensor between = rows(0, 0);
    first.bindInput("x", rows(1, 0));
    first.bindOutput("y", between);
    second.bindInput("x", between);
    OrtTransfers before = OrtDevices.transfers();
    first.run();
    second.run();
    assertThat(OrtDevices.transfers()).isEqualTo(before);
    assertThat(read(second, "y")).containsExactly(7, 10);
    if (!ON_CPU) {
      assertRefused(COPY_REFUSED, () -> second.bindInput("x", hostRows(1, 1)), "x");
    }
  }

  @Test
  void onlyBoundOutputsAreFetched() {
    OrtIoBinding binding = bind(open("linear_pair"));
    binding.bindInput("a", rows(1, 0));
    binding.bindInput("b", rows(0, 1));
    binding.bindOutput("q", own(OrtDeviceMemorySpec.createCpu()));
    binding.run();
    assertThat(own(binding.output("q")).memoryName()).isEqualTo("cpu");
    assertRefused(INVALID_STATE, () -> binding.output("p"), "p");
    binding.bindOutput("p", device());
    assertThat(binding.boundOutputNames()).containsExactly("q", "p");
    binding.clearOutputs();
    assertThat(binding.boundOutputNames()).isEmpty();
    binding.run();
    assertThat(read(binding, "p")).containsExactly(1, 2);
  }

  @Test
  void mistakesAreNamedAndChangeNothing() {
    OrtIoBinding binding = bind(open("linear"));
    assertRefused(INVALID_STATE, binding::run, "x");
    OrtDeviceTensor good = rows(1, 1);
    binding.bindInput("x", good);
    assertRefused(UNKNOWN_NAME, () -> binding.bindInput("größe", good), "größe", "x");
    assertRefused(INVALID_ARGUMENT, () -> binding.bindInput("x\0y", good), "NUL");
    assertRefused(
        TYPE_MISMATCH,
        () -> binding.bindInput("x", own(OrtDeviceTensor.of(new long[2], 1, 2))),
        "float32",
        "int64");
    assertRefused(
        SHAPE_MISMATCH,
        () -> binding.bindInput("x", own(OrtDeviceTensor.of(new float[3], 1, 3))),
        "[1, 3]");
    binding.run();
    assertThat(read(binding, "y")).containsExactly(4, 6);
  }

  @Test
  void aFailedRunLeavesNoResults() {
    OrtIoBinding binding = bind(Gate.session("gated"));
    binding.bindInput("x", rows(1, 1));
    binding.run();
    Gate.failNextRun();
    assertRefused(FAILED, binding::run, "told to fail");
    assertRefused(INVALID_STATE, () -> binding.output("y"));
    binding.run();
    assertThat(read(binding, "y")).containsExactly(4, 6);
  }

  @Test
  @OnCpu
  void aRunAllocatesNothingOnTheHeap() {
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    OrtIoBinding binding = bind(open("linear"));
    binding.bindInput("x", rows(1, 1));
    binding.bindOutput("y", rows(0, 0));
    long least = Long.MAX_VALUE;
    // Linking and compiling allocate, so it is enough that some later round does not.
    for (int round = 0; round < 100 && least > 0; round++) {
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < 1000; i++) {
        binding.run();
      }
      least = threads.getCurrentThreadAllocatedBytes() - before;
    }
    assertThat(least).isZero();
  }
}
