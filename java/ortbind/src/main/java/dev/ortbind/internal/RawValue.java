// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_value_*}, each linked at its first call. */
@SuppressWarnings("NullAway") // A handle is null only before its first call.
public final class RawValue {
  private RawValue() {}

  private static volatile MethodHandle closeHandle;

  public static long close(long value) {
    final class Link {
      static final MethodHandle HANDLE = closeHandle;
    }
    if (closeHandle == null) {
      closeHandle = Downcalls.link("ortbind_value_close", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(value);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle retainHandle;

  public static long retain(long value, MemorySegment other) {
    final class Link {
      static final MethodHandle HANDLE = retainHandle;
    }
    if (retainHandle == null) {
      retainHandle = Downcalls.link("ortbind_value_retain", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(value, other);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getKindHandle;

  public static long getKind(long value, MemorySegment kind) {
    final class Link {
      static final MethodHandle HANDLE = getKindHandle;
    }
    if (getKindHandle == null) {
      getKindHandle = Downcalls.link("ortbind_value_get_kind", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(value, kind);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getNativeHandle;

  public static long getNative(long value, MemorySegment ortValue) {
    final class Link {
      static final MethodHandle HANDLE = getNativeHandle;
    }
    if (getNativeHandle == null) {
      getNativeHandle = Downcalls.link("ortbind_value_get_native", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(value, ortValue);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getPartCountHandle;

  public static long getPartCount(long value, MemorySegment count) {
    final class Link {
      static final MethodHandle HANDLE = getPartCountHandle;
    }
    if (getPartCountHandle == null) {
      getPartCountHandle = Downcalls.link("ortbind_value_get_part_count", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(value, count);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getPartHandle;

  public static long getPart(long value, long index, MemorySegment part) {
    final class Link {
      static final MethodHandle HANDLE = getPartHandle;
    }
    if (getPartHandle == null) {
      getPartHandle = Downcalls.link("ortbind_value_get_part", "(JJP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(value, index, part);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
