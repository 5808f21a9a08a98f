// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_error_*}, each linked at its first call. */
@SuppressWarnings("NullAway") // A handle is null only before its first call.
public final class RawError {
  private RawError() {}

  private static volatile MethodHandle getCodeHandle;

  public static int getCode(long error) {
    final class Link {
      static final MethodHandle HANDLE = getCodeHandle;
    }
    if (getCodeHandle == null) {
      getCodeHandle = Downcalls.link("ortbind_error_get_code", "(J)I");
    }
    try {
      return (int) Link.HANDLE.invokeExact(error);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getMessageHandle;

  public static long getMessage(long error) {
    final class Link {
      static final MethodHandle HANDLE = getMessageHandle;
    }
    if (getMessageHandle == null) {
      getMessageHandle = Downcalls.link("ortbind_error_get_message", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(error);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle freeHandle;

  public static void free(long error) {
    final class Link {
      static final MethodHandle HANDLE = freeHandle;
    }
    if (freeHandle == null) {
      freeHandle = Downcalls.link("ortbind_error_free", "(J)V");
    }
    try {
      Link.HANDLE.invokeExact(error);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
