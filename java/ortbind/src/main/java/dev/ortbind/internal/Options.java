package dev.ortbind.internal;

import static java.lang.foreign.ValueLayout.ADDRESS;

import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** The key/value options of a raw call. The core checks them. */
public final class Options {
  private final List<Map.Entry<String, Object>> entries = new ArrayList<>();

  /** Replaces the value of a key. */
  public void set(String key, Object value) {
    Objects.requireNonNull(value, key);
    entries.removeIf(entry -> entry.getKey().equals(key));
    add(key, value);
  }

  /** Replaces the value of a key of the form PREFIX.NAME. */
  public void set(String prefix, String name, Object value) {
    set(prefix + "." + Objects.requireNonNull(name, prefix), value);
  }

  /** For a key that may repeat. */
  public void add(String key, Object value) {
    Object kept =
        switch (value) {
          case Enum<?> choice -> choice.name().toLowerCase(Locale.ROOT);
          case Path path -> path;
          default -> value.toString();
        };
    entries.add(Map.entry(key, kept));
  }

  /** Adds all of {@code others}, each with {@code prefix} before its key. */
  public void addAll(String prefix, Options others) {
    others.entries.forEach(entry -> add(prefix + entry.getKey(), entry.getValue()));
  }

  public Options copy() {
    var copy = new Options();
    copy.entries.addAll(entries);
    return copy;
  }

  public long count() {
    return entries.size();
  }

  public MemorySegment toNative(Scratch scratch) {
    MemorySegment pointers =
        scratch.allocate(2 * count() * ADDRESS.byteSize(), ADDRESS.byteAlignment());
    long index = 0;
    for (Map.Entry<String, Object> entry : entries) {
      pointers.setAtIndex(ADDRESS, index++, scratch.text(entry.getKey()));
      MemorySegment value =
          entry.getValue() instanceof Path path
              ? scratch.path(path)
              : scratch.text(entry.getValue().toString());
      pointers.setAtIndex(ADDRESS, index++, value);
    }
    return pointers;
  }

  boolean has(String key) {
    return entries.stream().anyMatch(entry -> entry.getKey().equals(key));
  }
}
