package dev.ortbind.programs;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtBindingOptions;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtIoBinding;
import dev.ortbind.OrtNativeLibrary;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Uses the files of a folder, given by its URI, in every way that takes or gives a path. */
public final class NonAsciiPaths {
  private NonAsciiPaths() {}

  public static void main(String[] arguments) throws IOException {
    Path folder = Path.of(URI.create(arguments[0]));
    Path library = folder.resolve("libonnxruntime.so");
    OrtNativeLibrary.loader().library(library).load();
    System.out.println("library " + Files.isSameFile(OrtNativeLibrary.path(), library));

    Path model = folder.resolve("linear.onnx");
    Path relative = Path.of("").toAbsolutePath().relativize(model);
    run("file", IoBindingSession.builder(model));
    run("relative", IoBindingSession.builder(relative));
    run("url", IoBindingSession.builder(model.toUri().toURL()));
    run("weights", IoBindingSession.builder(Files.readAllBytes(model)).externalDataDir(folder));
    run(
        "operators",
        IoBindingSession.builder(folder.resolve("gated.onnx"))
            .customOpLibrary(folder.resolve("operators.so")));
    run(
        "adapter",
        IoBindingSession.builder(folder.resolve("lora.onnx")),
        new OrtBindingOptions().loraAdapter(folder.resolve("lora.onnx_adapter")));

    Path saved = folder.resolve("saved.onnx");
    var writing = IoBindingSession.builder(model).optimizedModelPath(saved);
    for (Path prefix : new Path[] {model, relative}) {
      try (IoBindingSession session = writing.profilePrefix(prefix).open()) {
        System.out.println(
            "written " + Files.exists(saved) + " " + Files.exists(session.endProfiling()));
      }
    }
  }

  private static void run(String label, IoBindingSession.Builder builder) {
    run(label, builder, new OrtBindingOptions());
  }

  private static void run(
      String label, IoBindingSession.Builder builder, OrtBindingOptions options) {
    try (IoBindingSession session = builder.open();
        var binding = new OrtIoBinding(session, options);
        var x = OrtDeviceTensor.of(new float[] {1, 1}, 1, 2)) {
      binding.bindInput("x", x);
      binding.run();
      try (OrtDeviceTensor y = binding.output("y")) {
        System.out.println(label + " " + Arrays.toString(y.toFloatArray()));
      }
    }
  }
}
