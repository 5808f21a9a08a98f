// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_buffer_*}, each linked at its first call. */
public final class RawBuffer {
  private RawBuffer() {}

  public static long allocate(long memory, long bytes, MemorySegment buffer) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_buffer_allocate", "(JJP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(memory, bytes, buffer);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long close(long buffer) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_buffer_close", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(buffer);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long getTensor(
      long buffer, int type, MemorySegment shape, long rank, MemorySegment tensor) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_buffer_get_tensor", "(JIPJP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(buffer, type, shape, rank, tensor);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
