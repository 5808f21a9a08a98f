package dev.ortbind.programs;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtBindException;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtNativeLibrary;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Runs the linear model, then prints its result and the runtime's file, or what was refused. */
public final class RunOnce implements Supplier<String> {
  public static void main(String[] arguments) {
    System.out.println(new RunOnce().get());
  }

  @Override
  public String get() {
    Path model = Path.of(System.getenv("ORTBIND_TEST_MODELS"), "linear.onnx");
    String device = System.getenv().getOrDefault("ORTBIND_TEST_DEVICE", "cpu");
    try (var session = IoBindingSession.builder(model).device(device).open();
        var x = OrtDeviceTensor.of(new float[] {1, 1}, 1, 2);
        var result = session.runWithBinding(Map.of("x", x), List.of("y"))) {
      return Arrays.toString(result.get("y").toFloatArray()) + " " + OrtNativeLibrary.path();
    } catch (OrtBindException refused) {
      return refused.code() + " " + refused.getMessage();
    }
  }
}
