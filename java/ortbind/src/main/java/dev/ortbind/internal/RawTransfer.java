// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_transfer_*}, each linked at its first call. */
public final class RawTransfer {
  private RawTransfer() {}

  public static long start(
      long source, long target, MemorySegment transfer, MemorySegment hold0, MemorySegment hold1) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_transfer_start", "(JJPPP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(source, target, transfer, hold0, hold1);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long await(long transfer) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_transfer_wait", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(transfer);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long close(long transfer) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_transfer_close", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(transfer);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
