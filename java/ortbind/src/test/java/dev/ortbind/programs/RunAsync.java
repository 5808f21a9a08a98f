package dev.ortbind.programs;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtIoBinding;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Supplier;

/** Runs the linear model on the CPU through a future, and gives its result. */
public final class RunAsync implements Supplier<String> {
  @Override
  public String get() {
    Path model = Path.of(System.getenv("ORTBIND_TEST_MODELS"), "linear.onnx");
    try (var session = IoBindingSession.builder(model).open();
        var x = OrtDeviceTensor.of(new float[] {1, 1}, 1, 2);
        var binding = new OrtIoBinding(session)) {
      binding.bindInput("x", x);
      binding.runAsync().join();
      try (OrtDeviceTensor y = binding.output("y")) {
        return Arrays.toString(y.toFloatArray());
      }
    }
  }
}
