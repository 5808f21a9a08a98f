package dev.ortbind.adapter;

import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;

/** What {@code ./dev test adapter} provides. Using its constants loads no ONNX Runtime. */
final class Fixtures {
  static final String DEVICE = variable("ORTBIND_TEST_DEVICE");

  private Fixtures() {}

  static String variable(String name) {
    return Objects.requireNonNull(
        System.getenv(name), name + " is not set: use ./dev test adapter");
  }

  static Path model(String name) {
    return Path.of(variable("ORTBIND_TEST_MODELS"), name + ".onnx");
  }

  static OrtSession official(String model, String device) throws OrtException {
    OrtEnvironment environment = OrtEnvironment.getEnvironment();
    try (var options = new OrtSession.SessionOptions()) {
      options.setIntraOpNumThreads(1);
      if (device.startsWith("cuda:")) {
        options.addCUDA(Integer.parseInt(device.substring("cuda:".length())));
      } else if (device.equals("webgpu")) {
        options.addWebGPU(Map.of());
      }
      return environment.createSession(model(model).toString(), options);
    }
  }
}
