// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_library_*}, each linked at its first call. */
public final class RawLibrary {
  private RawLibrary() {}

  public static long getVersion() {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_library_get_version", "()J");
    }
    try {
      return (long) Link.HANDLE.invokeExact();
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
