package dev.ortbind.adapter;

import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtBindException;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtNativeLibrary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** A program whose arguments are the steps by which it starts. It prints what each one gives. */
final class Start {
  private Start() {}

  public static void main(String[] steps) throws IOException, OrtException {
    for (String step : steps) {
      try {
        System.out.println(step + ": " + take(step));
      } catch (OrtBindException refusal) {
        System.out.println(step + ": " + refusal.code() + " " + refusal.getMessage());
      }
    }
  }

  private static Object take(String step) throws IOException, OrtException {
    return switch (step) {
      case "load-official" -> OrtEnvironment.getEnvironment().getVersion();
      case "load-ortbind" -> OrtNativeLibrary.version();
      case "open" ->
          run(IoBindingSession.builder(Fixtures.model("linear")).device(Fixtures.DEVICE).open());
      case "borrow" -> {
        try (OrtSession official = Fixtures.official("linear", Fixtures.DEVICE)) {
          yield run(OrtAdapter.borrow(official));
        }
      }
      case "copies" ->
          Files.readAllLines(Path.of("/proc/self/maps")).stream()
              .filter(line -> line.matches(".*/libonnxruntime\\.so[.\\d]*"))
              .map(line -> line.substring(line.indexOf('/')))
              .distinct()
              .count();
      default -> throw new IllegalArgumentException(step);
    };
  }

  private static String run(IoBindingSession session) {
    try (session;
        var x = OrtDeviceTensor.of(new float[] {1, 1}, 1, 2);
        var result = session.runWithBinding(Map.of("x", x), List.of("y"))) {
      return Arrays.toString(result.get("y").toFloatArray());
    }
  }
}
