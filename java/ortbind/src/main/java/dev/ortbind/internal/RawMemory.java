// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_memory_*}, each linked at its first call. */
public final class RawMemory {
  private RawMemory() {}

  public static long open(MemorySegment name, MemorySegment memory) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_memory_open", "(PP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(name, memory);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long close(long memory) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_memory_close", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(memory);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long describe(long memory, MemorySegment name, MemorySegment hostAccessible) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_memory_describe", "(JPP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(memory, name, hostAccessible);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long getNative(long memory, MemorySegment info) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_memory_get_native", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(memory, info);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long setLimit(long memory, long bytes) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_memory_set_limit", "(JJ)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(memory, bytes);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long shrink(long memory) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_memory_shrink", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(memory);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long getStatistics(long memory, MemorySegment pairs) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_memory_get_statistics", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(memory, pairs);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
