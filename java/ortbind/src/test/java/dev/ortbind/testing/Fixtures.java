package dev.ortbind.testing;

import static dev.ortbind.testing.LeakCheck.own;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ortbind.ElementType;
import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtBindException;
import dev.ortbind.OrtDeviceMemorySpec;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtIoBinding;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.function.Executable;

/** The device under test and the models of tests/models. What these return closes with the test. */
public final class Fixtures {
  /** One of cpu, webgpu, cuda-sim and cuda. */
  public static final String TARGET = variable("ORTBIND_TEST_TARGET");

  public static final String DEVICE = variable("ORTBIND_TEST_DEVICE");
  public static final boolean ON_CPU = TARGET.equals("cpu");

  /** The copies between an array and a host tensor. JDK 21 goes by way of native memory. */
  public static final int ARRAY_COPIES = Runtime.version().feature() == 21 ? 2 : 1;

  private Fixtures() {}

  public static String variable(String name) {
    return Objects.requireNonNull(System.getenv(name), name + " is not set: use ./dev test java");
  }

  public static Path file(String name) {
    return Path.of(variable("ORTBIND_TEST_MODELS"), name);
  }

  public static IoBindingSession.Builder builder(String model) {
    return IoBindingSession.builder(file(model + ".onnx")).device(DEVICE).intraOpThreads(1);
  }

  public static IoBindingSession open(String model) {
    return own(builder(model).open());
  }

  /** For a model with kernels, which the simulator cannot run: there it is on the CPU. */
  public static IoBindingSession openWithKernels(String model) {
    return own(builder(model).device(TARGET.equals("cuda-sim") ? "cpu" : DEVICE).open());
  }

  public static OrtIoBinding bind(IoBindingSession session) {
    return own(new OrtIoBinding(session));
  }

  public static OrtDeviceMemorySpec device() {
    return own(OrtDeviceMemorySpec.of(DEVICE));
  }

  /** A float tensor of two columns on the device, as the linear models take. */
  public static OrtDeviceTensor rows(float... values) {
    var tensor = own(OrtDeviceTensor.allocate(device(), ElementType.FLOAT32, values.length / 2, 2));
    tensor.copyFrom(values);
    return tensor;
  }

  /** The same on the host. */
  public static OrtDeviceTensor hostRows(float... values) {
    return own(OrtDeviceTensor.of(values, values.length / 2, 2));
  }

  public static float[] read(OrtIoBinding binding, String output) {
    try (OrtDeviceTensor tensor = binding.output(output)) {
      return tensor.toFloatArray();
    }
  }

  /** Asserts the code of a failure, and some words of its message. */
  public static void assertRefused(OrtBindException.Code code, Executable call, String... words) {
    OrtBindException thrown = assertThrows(OrtBindException.class, call);
    assertThat(thrown.code()).as(thrown.toString()).isEqualTo(code);
    for (String word : words) {
      assertThat(thrown).hasMessageContaining(word);
    }
  }

  public static void assertClosed(Executable call) {
    assertThat(assertThrows(IllegalStateException.class, call)).hasMessageContaining("closed");
  }

  /** Waits up to a minute for another thread to bring something about. */
  public static void eventually(String what, BooleanSupplier condition) {
    long deadline = System.nanoTime() + Duration.ofMinutes(1).toNanos();
    while (!condition.getAsBoolean()) {
      assertThat(deadline - System.nanoTime()).as("time left for " + what).isPositive();
      LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
    }
  }
}
