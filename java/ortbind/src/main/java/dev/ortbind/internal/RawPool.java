// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_pool_*}, each linked at its first call. */
@SuppressWarnings("NullAway") // A handle is null only before its first call.
public final class RawPool {
  private RawPool() {}

  private static volatile MethodHandle createHandle;

  public static long create(long prototype, long size, MemorySegment pool) {
    final class Link {
      static final MethodHandle HANDLE = createHandle;
    }
    if (createHandle == null) {
      createHandle = Downcalls.link("ortbind_pool_create", "(JJP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(prototype, size, pool);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle createHoldingAllHandle;

  public static long createHoldingAll(
      long prototype, long size, MemorySegment pool, MemorySegment[] holds) {
    final class Link {
      static final MethodHandle HANDLE = createHoldingAllHandle;
    }
    if (createHoldingAllHandle == null) {
      createHoldingAllHandle = Downcalls.link("ortbind_pool_create", "(JJPA)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(prototype, size, pool, holds);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle closeHandle;

  public static long close(long pool) {
    final class Link {
      static final MethodHandle HANDLE = closeHandle;
    }
    if (closeHandle == null) {
      closeHandle = Downcalls.link("ortbind_pool_close", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(pool);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle takeHandle;

  public static long take(long pool, long microseconds, MemorySegment binding) {
    final class Link {
      static final MethodHandle HANDLE = takeHandle;
    }
    if (takeHandle == null) {
      takeHandle = Downcalls.link("ortbind_pool_take", "(JJP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(pool, microseconds, binding);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
