// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_transfer_*}, each linked at its first call. */
@SuppressWarnings("NullAway") // A handle is null only before its first call.
public final class RawTransfer {
  private RawTransfer() {}

  private static volatile MethodHandle startHandle;

  public static long start(
      long source, long target, MemorySegment transfer, MemorySegment hold0, MemorySegment hold1) {
    final class Link {
      static final MethodHandle HANDLE = startHandle;
    }
    if (startHandle == null) {
      startHandle = Downcalls.link("ortbind_transfer_start", "(JJPPP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(source, target, transfer, hold0, hold1);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle awaitHandle;

  public static long await(long transfer) {
    final class Link {
      static final MethodHandle HANDLE = awaitHandle;
    }
    if (awaitHandle == null) {
      awaitHandle = Downcalls.link("ortbind_transfer_wait", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(transfer);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle closeHandle;

  public static long close(long transfer) {
    final class Link {
      static final MethodHandle HANDLE = closeHandle;
    }
    if (closeHandle == null) {
      closeHandle = Downcalls.link("ortbind_transfer_close", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(transfer);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
