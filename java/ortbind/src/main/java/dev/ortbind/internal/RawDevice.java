// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_device_*}, each linked at its first call. */
public final class RawDevice {
  private RawDevice() {}

  public static long list(MemorySegment pairs) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_device_list", "(P)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(pairs);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long getCurrentGpu(MemorySegment id) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_device_get_current_gpu", "(P)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(id);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long setCurrentGpu(int id) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_device_set_current_gpu", "(I)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(id);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long registerPlugin(MemorySegment name, MemorySegment path) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_device_register_plugin", "(PP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(name, path);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
