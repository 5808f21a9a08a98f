// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_buffer_*}, each linked at its first call. */
@SuppressWarnings("NullAway") // A handle is null only before its first call.
public final class RawBuffer {
  private RawBuffer() {}

  private static volatile MethodHandle allocateHandle;

  public static long allocate(long memory, long bytes, MemorySegment buffer) {
    final class Link {
      static final MethodHandle HANDLE = allocateHandle;
    }
    if (allocateHandle == null) {
      allocateHandle = Downcalls.link("ortbind_buffer_allocate", "(JJP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(memory, bytes, buffer);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle closeHandle;

  public static long close(long buffer) {
    final class Link {
      static final MethodHandle HANDLE = closeHandle;
    }
    if (closeHandle == null) {
      closeHandle = Downcalls.link("ortbind_buffer_close", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(buffer);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getTensorHandle;

  public static long getTensor(
      long buffer, int type, MemorySegment shape, long rank, MemorySegment tensor) {
    final class Link {
      static final MethodHandle HANDLE = getTensorHandle;
    }
    if (getTensorHandle == null) {
      getTensorHandle = Downcalls.link("ortbind_buffer_get_tensor", "(JIPJP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(buffer, type, shape, rank, tensor);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
