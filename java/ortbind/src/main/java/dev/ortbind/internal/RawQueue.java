// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_queue_*}, each linked at its first call. */
@SuppressWarnings("NullAway") // A handle is null only before its first call.
public final class RawQueue {
  private RawQueue() {}

  private static volatile MethodHandle createHandle;

  public static long create(MemorySegment queue) {
    final class Link {
      static final MethodHandle HANDLE = createHandle;
    }
    if (createHandle == null) {
      createHandle = Downcalls.link("ortbind_queue_create", "(P)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(queue);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle closeHandle;

  public static long close(long queue) {
    final class Link {
      static final MethodHandle HANDLE = closeHandle;
    }
    if (closeHandle == null) {
      closeHandle = Downcalls.link("ortbind_queue_close", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(queue);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle pollHandle;

  public static long poll(
      long queue, long microseconds, MemorySegment tags, long capacity, MemorySegment count) {
    final class Link {
      static final MethodHandle HANDLE = pollHandle;
    }
    if (pollHandle == null) {
      pollHandle = Downcalls.link("ortbind_queue_poll", "(JJPJP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(queue, microseconds, tags, capacity, count);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
