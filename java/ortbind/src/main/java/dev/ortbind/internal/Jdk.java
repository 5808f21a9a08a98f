package dev.ortbind.internal;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;

/**
 * All that differs between the FFM API of JDK 21, a preview, and the final one of JDK 22.
 *
 * <p>The jar is compiled against the final API, to class files of version 21. These carry no mark
 * of a preview, so JDK 21 runs them with no flag. A JVM links a call only when it is reached, so
 * this class may name methods that JDK 21 lacks. No other class may, which a linter checks.
 */
public final class Jdk {
  private static final boolean FINAL_API = Runtime.version().feature() >= 22;

  /** Whether a critical call takes a heap segment. If not, it must be copied to native memory. */
  public static final boolean PASSES_HEAP_MEMORY = FINAL_API;

  private Jdk() {}

  /** The options of a call that is short and never waits. On JDK 21 it is an ordinary call. */
  static Linker.Option[] criticalCall() {
    return FINAL_API ? new Linker.Option[] {Linker.Option.critical(true)} : new Linker.Option[0];
  }

  /** A C string in UTF-8. */
  public static MemorySegment allocateText(SegmentAllocator allocator, String text) {
    if (FINAL_API) {
      return allocator.allocateFrom(text);
    }
    byte[] bytes = (text + '\0').getBytes(UTF_8);
    return allocator.allocate(bytes.length, 1).copyFrom(MemorySegment.ofArray(bytes));
  }

  /** The C string in UTF-8 that starts at an offset. */
  static String readText(MemorySegment memory, long offset) {
    if (FINAL_API) {
      return memory.getString(offset);
    }
    long length = 0;
    while (memory.get(JAVA_BYTE, offset + length) != 0) {
      length++;
    }
    return new String(memory.asSlice(offset, length).toArray(JAVA_BYTE), UTF_8);
  }

  /** A copy that is aligned for any element. */
  static MemorySegment allocateCopy(Arena arena, MemorySegment source) {
    long bytes = source.byteSize();
    // Only this overload spares an arena from zeroing the memory first.
    return FINAL_API && bytes % Long.BYTES == 0
        ? arena.allocateFrom(JAVA_LONG, source, JAVA_LONG_UNALIGNED, 0, bytes / Long.BYTES)
        : arena.allocate(bytes, Long.BYTES).copyFrom(source);
  }
}
