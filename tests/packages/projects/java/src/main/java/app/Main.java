package app;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtIoBinding;

/** Runs a model from the class path on the row (1, 2), and prints the result. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    try (var session = IoBindingSession.builder(Main.class.getResource("/linear.onnx")).open();
        var x = OrtDeviceTensor.of(new float[] {1, 2}, 1, 2);
        var binding = new OrtIoBinding(session)) {
      binding.bindInput("x", x);
      binding.run();
      try (var y = binding.output("y")) {
        float[] row = y.toFloatArray();
        System.out.println(row[0] + " " + row[1]);
      }
    }
  }
}
