// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_value_*}, each linked at its first call. */
public final class RawValue {
  private RawValue() {}

  public static long close(long value) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_value_close", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(value);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long retain(long value, MemorySegment other) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_value_retain", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(value, other);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long getKind(long value, MemorySegment kind) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_value_get_kind", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(value, kind);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long getNative(long value, MemorySegment ortValue) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_value_get_native", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(value, ortValue);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long getPartCount(long value, MemorySegment count) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_value_get_part_count", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(value, count);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long getPart(long value, long index, MemorySegment part) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_value_get_part", "(JJP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(value, index, part);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
