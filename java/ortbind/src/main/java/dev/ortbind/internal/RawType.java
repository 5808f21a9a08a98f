// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_type_*}, each linked at its first call. */
@SuppressWarnings("NullAway") // A handle is null only before its first call.
public final class RawType {
  private RawType() {}

  private static volatile MethodHandle getNameHandle;

  public static long getName(int type) {
    final class Link {
      static final MethodHandle HANDLE = getNameHandle;
    }
    if (getNameHandle == null) {
      getNameHandle = Downcalls.link("ortbind_type_get_name", "(I)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(type);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getBitsHandle;

  public static int getBits(int type) {
    final class Link {
      static final MethodHandle HANDLE = getBitsHandle;
    }
    if (getBitsHandle == null) {
      getBitsHandle = Downcalls.link("ortbind_type_get_bits", "(I)I");
    }
    try {
      return (int) Link.HANDLE.invokeExact(type);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
