package dev.ortbind.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Native copies of arrays, made with calls that JDK 21 has too. */
public final class Segments {
  private Segments() {}

  public static MemorySegment floats(Arena arena, float... values) {
    return copy(arena, MemorySegment.ofArray(values));
  }

  public static MemorySegment longs(Arena arena, long... values) {
    return copy(arena, MemorySegment.ofArray(values));
  }

  public static MemorySegment bytes(Arena arena, byte[] values) {
    return copy(arena, MemorySegment.ofArray(values));
  }

  /** A C string. */
  public static MemorySegment text(Arena arena, String text) {
    return bytes(arena, (text + '\0').getBytes(UTF_8));
  }

  private static MemorySegment copy(Arena arena, MemorySegment source) {
    return arena.allocate(source.byteSize(), Long.BYTES).copyFrom(source);
  }
}
