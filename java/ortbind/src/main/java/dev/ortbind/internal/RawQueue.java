// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_queue_*}, each linked at its first call. */
public final class RawQueue {
  private RawQueue() {}

  public static long create(MemorySegment queue) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_queue_create", "(P)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(queue);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long close(long queue) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_queue_close", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(queue);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long poll(
      long queue, long microseconds, MemorySegment tags, long capacity, MemorySegment count) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_queue_poll", "(JJPJP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(queue, microseconds, tags, capacity, count);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
