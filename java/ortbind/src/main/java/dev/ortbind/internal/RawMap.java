// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_map_*}, each linked at its first call. */
@SuppressWarnings("NullAway") // A handle is null only before its first call.
public final class RawMap {
  private RawMap() {}

  private static volatile MethodHandle createHandle;

  public static long create(
      long keys, long values, MemorySegment map, MemorySegment hold0, MemorySegment hold1) {
    final class Link {
      static final MethodHandle HANDLE = createHandle;
    }
    if (createHandle == null) {
      createHandle = Downcalls.link("ortbind_map_create", "(JJPPP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(keys, values, map, hold0, hold1);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
