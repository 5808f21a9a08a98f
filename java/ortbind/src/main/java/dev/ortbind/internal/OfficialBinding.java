package dev.ortbind.internal;

import java.lang.System.Logger.Level;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Keeps ortbind and {@code ai.onnxruntime} on one copy of ONNX Runtime, whichever loads first. */
final class OfficialBinding {
  private static final String FOLDER_PROPERTY = "onnxruntime.native.path";
  private static final String FILE_PROPERTY = "onnxruntime.native.onnxruntime.path";

  private OfficialBinding() {}

  /** The library that the official binding has been told to load. */
  static Optional<Path> configuredLibrary() {
    return Settings.property(FOLDER_PROPERTY).or(() -> Settings.property(FILE_PROPERTY));
  }

  /** Has the official binding, should it load later, take this library and not unpack another. */
  static void share(Path library) {
    // A File, like the property, finds no path that the locale cannot spell.
    if (configuredLibrary().isEmpty() && library.toFile().isFile()) {
      System.setProperty(FILE_PROPERTY, library.toString());
    }
  }

  /** The official binding unpacks GPU providers beside its own copy only when it needs them. */
  static void unpackProviders(Path library) {
    Path folder = library.getParent();
    if (folder == null || !String.valueOf(folder.getFileName()).startsWith("onnxruntime-java")) {
      return;
    }
    try {
      ClassLoader loader = OfficialBinding.class.getClassLoader();
      Class<?> official = Class.forName("ai.onnxruntime.OnnxRuntime", false, loader);
      for (String name : List.of("extractCUDA", "extractTensorRT")) {
        Method extract = official.getDeclaredMethod(name);
        extract.setAccessible(true);
        extract.invoke(null);
      }
    } catch (ReflectiveOperationException | InaccessibleObjectException failure) {
      // Other devices still work, and the core names the missing file to whoever asks for CUDA.
      System.getLogger("dev.ortbind").log(Level.DEBUG, "Cannot unpack GPU providers", failure);
    }
  }
}
