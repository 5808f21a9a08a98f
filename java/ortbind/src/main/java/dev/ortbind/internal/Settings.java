package dev.ortbind.internal;

import java.nio.file.Path;
import java.util.Optional;

/** Paths that the user sets from outside. An empty setting counts as none. */
final class Settings {
  private Settings() {}

  static Optional<Path> property(String name) {
    return path(System.getProperty(name, ""));
  }

  static Optional<Path> variable(String name) {
    return path(System.getenv().getOrDefault(name, ""));
  }

  private static Optional<Path> path(String text) {
    return text.isEmpty() ? Optional.empty() : Optional.of(Path.of(text));
  }
}
