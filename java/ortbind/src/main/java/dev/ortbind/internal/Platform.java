package dev.ortbind.internal;

import java.util.Locale;

/** The operating system and processor, named as in ONNX Runtime's jars. */
final class Platform {
  static final String SYSTEM = system(System.getProperty("os.name", ""));

  /** Such as linux-x64, linux-aarch64, win-x64 or osx-aarch64. */
  static final String NAME = SYSTEM + "-" + processor(System.getProperty("os.arch", ""));

  private Platform() {}

  private static String system(String name) {
    if (name.startsWith("Windows")) {
      return "win";
    }
    return name.startsWith("Mac") ? "osx" : name.toLowerCase(Locale.ROOT);
  }

  private static String processor(String name) {
    return switch (name) {
      case "amd64", "x86_64" -> "x64";
      case "arm64" -> "aarch64";
      default -> name;
    };
  }
}
