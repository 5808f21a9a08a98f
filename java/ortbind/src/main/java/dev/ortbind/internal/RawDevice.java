// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_device_*}, each linked at its first call. */
@SuppressWarnings("NullAway") // A handle is null only before its first call.
public final class RawDevice {
  private RawDevice() {}

  private static volatile MethodHandle listHandle;

  public static long list(MemorySegment pairs) {
    final class Link {
      static final MethodHandle HANDLE = listHandle;
    }
    if (listHandle == null) {
      listHandle = Downcalls.link("ortbind_device_list", "(P)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(pairs);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getCurrentGpuHandle;

  public static long getCurrentGpu(MemorySegment id) {
    final class Link {
      static final MethodHandle HANDLE = getCurrentGpuHandle;
    }
    if (getCurrentGpuHandle == null) {
      getCurrentGpuHandle = Downcalls.link("ortbind_device_get_current_gpu", "(P)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(id);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle setCurrentGpuHandle;

  public static long setCurrentGpu(int id) {
    final class Link {
      static final MethodHandle HANDLE = setCurrentGpuHandle;
    }
    if (setCurrentGpuHandle == null) {
      setCurrentGpuHandle = Downcalls.link("ortbind_device_set_current_gpu", "(I)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(id);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle restoreCurrentGpuHandle;

  public static long restoreCurrentGpu(int id) {
    final class Link {
      static final MethodHandle HANDLE = restoreCurrentGpuHandle;
    }
    if (restoreCurrentGpuHandle == null) {
      restoreCurrentGpuHandle = Downcalls.link("ortbind_device_restore_current_gpu", "(I)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(id);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle registerPluginHandle;

  public static long registerPlugin(MemorySegment name, MemorySegment path) {
    final class Link {
      static final MethodHandle HANDLE = registerPluginHandle;
    }
    if (registerPluginHandle == null) {
      registerPluginHandle = Downcalls.link("ortbind_device_register_plugin", "(PP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(name, path);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
