// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_library_*}, each linked at its first call. */
@SuppressWarnings("NullAway") // A handle is null only before its first call.
public final class RawLibrary {
  private RawLibrary() {}

  private static volatile MethodHandle getVersionHandle;

  public static long getVersion() {
    final class Link {
      static final MethodHandle HANDLE = getVersionHandle;
    }
    if (getVersionHandle == null) {
      getVersionHandle = Downcalls.link("ortbind_library_get_version", "()J");
    }
    try {
      return (long) Link.HANDLE.invokeExact();
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
