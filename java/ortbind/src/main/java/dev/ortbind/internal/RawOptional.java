// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_optional_*}, each linked at its first call. */
@SuppressWarnings("NullAway") // A handle is null only before its first call.
public final class RawOptional {
  private RawOptional() {}

  private static volatile MethodHandle createHandle;

  public static long create(long content, MemorySegment optional, MemorySegment hold0) {
    final class Link {
      static final MethodHandle HANDLE = createHandle;
    }
    if (createHandle == null) {
      createHandle = Downcalls.link("ortbind_optional_create", "(JPP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(content, optional, hold0);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
