package dev.ortbind.programs;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtLogLevel;
import dev.ortbind.OrtNativeLibrary;
import java.nio.file.Path;

/** Loads the runtime that it is given with thread pools, and opens a session on them. */
public final class SharedThreads {
  private SharedThreads() {}

  public static void main(String[] arguments) {
    OrtNativeLibrary.loader()
        .library(Path.of(arguments[0]))
        .logLevel(OrtLogLevel.ERROR)
        .sharedThreads(2, 1)
        .load();
    IoBindingSession.builder(Path.of(arguments[1])).sharedThreads(true).open().close();
    RunOnce.main(arguments);
  }
}
