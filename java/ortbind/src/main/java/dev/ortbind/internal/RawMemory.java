// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_memory_*}, each linked at its first call. */
@SuppressWarnings("NullAway") // A handle is null only before its first call.
public final class RawMemory {
  private RawMemory() {}

  private static volatile MethodHandle openHandle;

  public static long open(MemorySegment name, MemorySegment memory) {
    final class Link {
      static final MethodHandle HANDLE = openHandle;
    }
    if (openHandle == null) {
      openHandle = Downcalls.link("ortbind_memory_open", "(PP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(name, memory);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle closeHandle;

  public static long close(long memory) {
    final class Link {
      static final MethodHandle HANDLE = closeHandle;
    }
    if (closeHandle == null) {
      closeHandle = Downcalls.link("ortbind_memory_close", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(memory);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle describeHandle;

  public static long describe(long memory, MemorySegment name, MemorySegment hostAccessible) {
    final class Link {
      static final MethodHandle HANDLE = describeHandle;
    }
    if (describeHandle == null) {
      describeHandle = Downcalls.link("ortbind_memory_describe", "(JPP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(memory, name, hostAccessible);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getNativeHandle;

  public static long getNative(long memory, MemorySegment info) {
    final class Link {
      static final MethodHandle HANDLE = getNativeHandle;
    }
    if (getNativeHandle == null) {
      getNativeHandle = Downcalls.link("ortbind_memory_get_native", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(memory, info);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle setLimitHandle;

  public static long setLimit(long memory, long bytes) {
    final class Link {
      static final MethodHandle HANDLE = setLimitHandle;
    }
    if (setLimitHandle == null) {
      setLimitHandle = Downcalls.link("ortbind_memory_set_limit", "(JJ)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(memory, bytes);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle shrinkHandle;

  public static long shrink(long memory) {
    final class Link {
      static final MethodHandle HANDLE = shrinkHandle;
    }
    if (shrinkHandle == null) {
      shrinkHandle = Downcalls.link("ortbind_memory_shrink", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(memory);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getStatisticsHandle;

  public static long getStatistics(long memory, MemorySegment pairs) {
    final class Link {
      static final MethodHandle HANDLE = getStatisticsHandle;
    }
    if (getStatisticsHandle == null) {
      getStatisticsHandle = Downcalls.link("ortbind_memory_get_statistics", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(memory, pairs);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
