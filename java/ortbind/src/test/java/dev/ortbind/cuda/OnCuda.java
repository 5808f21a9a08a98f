package dev.ortbind.cuda;

import static dev.ortbind.testing.LeakCheck.own;

import dev.ortbind.ElementType;
import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtDeviceMemorySpec;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtDevices;
import dev.ortbind.OrtIoBinding;
import dev.ortbind.testing.Fixtures;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Starts each test on GPU 0 with a fresh simulator, and fails it if anyone has misused CUDA. */
abstract class OnCuda {
  /** For EnabledIfEnvironmentVariable, which is not inherited. */
  static final String TARGET = "ORTBIND_TEST_TARGET";

  @BeforeEach
  void start() {
    Cuda.control("reset");
    OrtDevices.setCurrentGpuDeviceId(0);
  }

  @AfterEach
  void finish() {
    try {
      Cuda.assertLedger("violations", 0);
    } finally {
      Cuda.control("reset");
      OrtDevices.setCurrentGpuDeviceId(0);
    }
  }

  static OrtDeviceTensor row(String memory, float first, float second) {
    OrtDeviceTensor tensor = zeros(memory);
    tensor.copyFrom(new float[] {first, second});
    return tensor;
  }

  static OrtDeviceTensor zeros(String memory) {
    try (var spec = OrtDeviceMemorySpec.of(memory)) {
      return own(OrtDeviceTensor.allocate(spec, ElementType.FLOAT32, 1, 2));
    }
  }

  static OrtIoBinding bound(IoBindingSession session, OrtDeviceTensor x, OrtDeviceTensor y) {
    OrtIoBinding binding = Fixtures.bind(session);
    binding.bindInput("x", x);
    binding.bindOutput("y", y);
    return binding;
  }
}
