// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_sequence_*}, each linked at its first call. */
@SuppressWarnings("NullAway") // A handle is null only before its first call.
public final class RawSequence {
  private RawSequence() {}

  private static volatile MethodHandle createHandle;

  public static long create(MemorySegment items, long count, int type, MemorySegment sequence) {
    final class Link {
      static final MethodHandle HANDLE = createHandle;
    }
    if (createHandle == null) {
      createHandle = Downcalls.link("ortbind_sequence_create", "(PJIP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(items, count, type, sequence);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle createHoldingAllHandle;

  public static long createHoldingAll(
      MemorySegment items, long count, int type, MemorySegment sequence, MemorySegment[] holds) {
    final class Link {
      static final MethodHandle HANDLE = createHoldingAllHandle;
    }
    if (createHoldingAllHandle == null) {
      createHoldingAllHandle = Downcalls.link("ortbind_sequence_create", "(PJIPA)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(items, count, type, sequence, holds);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
