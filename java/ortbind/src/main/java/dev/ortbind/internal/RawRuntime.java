// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_runtime_*}, each linked at its first call. */
@SuppressWarnings("NullAway") // A handle is null only before its first call.
public final class RawRuntime {
  private RawRuntime() {}

  private static volatile MethodHandle loadHandle;

  public static long load(MemorySegment options, long optionCount) {
    final class Link {
      static final MethodHandle HANDLE = loadHandle;
    }
    if (loadHandle == null) {
      loadHandle = Downcalls.link("ortbind_runtime_load", "(PJ)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(options, optionCount);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle adoptHandle;

  public static long adopt(MemorySegment api, int apiVersion) {
    final class Link {
      static final MethodHandle HANDLE = adoptHandle;
    }
    if (adoptHandle == null) {
      adoptHandle = Downcalls.link("ortbind_runtime_adopt", "(PI)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(api, apiVersion);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle isChosenHandle;

  public static int isChosen() {
    final class Link {
      static final MethodHandle HANDLE = isChosenHandle;
    }
    if (isChosenHandle == null) {
      isChosenHandle = Downcalls.link("ortbind_runtime_is_chosen", "()I");
    }
    try {
      return (int) Link.HANDLE.invokeExact();
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle describeHandle;

  public static long describe(MemorySegment pairs) {
    final class Link {
      static final MethodHandle HANDLE = describeHandle;
    }
    if (describeHandle == null) {
      describeHandle = Downcalls.link("ortbind_runtime_describe", "(P)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(pairs);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getNativeHandle;

  public static long getNative(MemorySegment api, MemorySegment env) {
    final class Link {
      static final MethodHandle HANDLE = getNativeHandle;
    }
    if (getNativeHandle == null) {
      getNativeHandle = Downcalls.link("ortbind_runtime_get_native", "(PP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(api, env);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getCounterHandle;

  public static long getCounter(int counter, MemorySegment value) {
    final class Link {
      static final MethodHandle HANDLE = getCounterHandle;
    }
    if (getCounterHandle == null) {
      getCounterHandle = Downcalls.link("ortbind_runtime_get_counter", "(IP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(counter, value);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
