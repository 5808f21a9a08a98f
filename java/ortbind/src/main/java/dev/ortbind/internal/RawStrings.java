// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_strings_*}, each linked at its first call. */
@SuppressWarnings("NullAway") // A handle is null only before its first call.
public final class RawStrings {
  private RawStrings() {}

  private static volatile MethodHandle getCountHandle;

  public static long getCount(long strings) {
    final class Link {
      static final MethodHandle HANDLE = getCountHandle;
    }
    if (getCountHandle == null) {
      getCountHandle = Downcalls.link("ortbind_strings_get_count", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(strings);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getDataHandle;

  public static long getData(long strings, long index) {
    final class Link {
      static final MethodHandle HANDLE = getDataHandle;
    }
    if (getDataHandle == null) {
      getDataHandle = Downcalls.linkCritical("ortbind_strings_get_data", "(JJ)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(strings, index);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getLengthHandle;

  public static long getLength(long strings, long index) {
    final class Link {
      static final MethodHandle HANDLE = getLengthHandle;
    }
    if (getLengthHandle == null) {
      getLengthHandle = Downcalls.linkCritical("ortbind_strings_get_length", "(JJ)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(strings, index);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle freeHandle;

  public static void free(long strings) {
    final class Link {
      static final MethodHandle HANDLE = freeHandle;
    }
    if (freeHandle == null) {
      freeHandle = Downcalls.link("ortbind_strings_free", "(J)V");
    }
    try {
      Link.HANDLE.invokeExact(strings);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
