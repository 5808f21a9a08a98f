package dev.ortbind.benchmarks;

import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtIoBinding;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Opens every binding's sessions alike: on one device, with as many threads. */
final class Sessions {
  private static final Map<Path, IoBindingSession> SHARED = new HashMap<>();

  private Sessions() {}

  /** The session of the model that a setting names, which all threads share. */
  static IoBindingSession ortbind(Settings settings, String key) {
    return SHARED.computeIfAbsent(settings.path(key), model -> open(model, settings));
  }

  static IoBindingSession open(Path model, Settings settings) {
    return builder(model, settings).open();
  }

  static IoBindingSession.Builder builder(Path model, Settings settings) {
    var builder = IoBindingSession.builder(model).device(settings.text("device"));
    return builder
        .intraOpThreads(settings.number("intra_op_threads"))
        .graphCapture(settings.flag("graphs"));
  }

  /** Keeps a side that was to replay graphs from being reported as one that did. */
  static void requireNoRunWithoutGraph(OrtIoBinding binding) {
    if (binding.runsWithoutGraph() != 0) {
      throw new IllegalStateException(binding.runsWithoutGraph() + " runs had no graph");
    }
  }

  static OrtSession official(Settings settings, String key) throws OrtException {
    OrtEnvironment environment = OrtEnvironment.getEnvironment();
    OrtSession.SessionOptions options = new OrtSession.SessionOptions();
    options.setIntraOpNumThreads(settings.number("intra_op_threads"));
    switch (settings.text("device")) {
      case "cpu" -> {}
      case "cuda:0" -> options.addCUDA(0);
      default -> throw new IllegalArgumentException("the official jars have no such provider");
    }
    return environment.createSession(settings.text(key), options);
  }
}
