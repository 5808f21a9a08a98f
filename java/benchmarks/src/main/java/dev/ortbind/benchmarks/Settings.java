package dev.ortbind.benchmarks;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The key=value arguments that describe the work. */
record Settings(Map<String, String> values) {
  static Settings parse(List<String> arguments) {
    Map<String, String> values = new HashMap<>();
    for (String argument : arguments) {
      String[] halves = argument.split("=", 2);
      values.put(halves[0], halves[1]);
    }
    return new Settings(values);
  }

  String text(String key) {
    return Objects.requireNonNull(values.get(key), () -> "no setting named " + key);
  }

  int number(String key) {
    return Integer.parseInt(text(key));
  }

  boolean flag(String key) {
    return Boolean.parseBoolean(text(key));
  }

  Path path(String key) {
    return Path.of(text(key));
  }

  List<String> list(String key) {
    return List.of(text(key).split(",", -1));
  }

  long[] shape(String key) {
    return list(key).stream().mapToLong(Long::parseLong).toArray();
  }
}
