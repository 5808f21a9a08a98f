// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_tensor_*}, each linked at its first call. */
@SuppressWarnings("NullAway") // A handle is null only before its first call.
public final class RawTensor {
  private RawTensor() {}

  private static volatile MethodHandle allocateHandle;

  public static long allocate(
      long memory, int type, MemorySegment shape, long rank, MemorySegment tensor) {
    final class Link {
      static final MethodHandle HANDLE = allocateHandle;
    }
    if (allocateHandle == null) {
      allocateHandle = Downcalls.link("ortbind_tensor_allocate", "(JIPJP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(memory, type, shape, rank, tensor);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle createHandle;

  public static long create(
      long memory,
      int type,
      MemorySegment shape,
      long rank,
      int conversion,
      int hostType,
      MemorySegment data,
      long count,
      MemorySegment tensor) {
    final class Link {
      static final MethodHandle HANDLE = createHandle;
    }
    if (createHandle == null) {
      createHandle = Downcalls.link("ortbind_tensor_create", "(JIPJIIPJP)J");
    }
    try {
      return (long)
          Link.HANDLE.invokeExact(
              memory, type, shape, rank, conversion, hostType, data, count, tensor);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle createCriticalHandle;

  public static long createCritical(
      long memory,
      int type,
      MemorySegment shape,
      long rank,
      int conversion,
      int hostType,
      MemorySegment data,
      long count,
      MemorySegment tensor) {
    final class Link {
      static final MethodHandle HANDLE = createCriticalHandle;
    }
    if (createCriticalHandle == null) {
      createCriticalHandle = Downcalls.linkCritical("ortbind_tensor_create", "(JIPJIIPJP)J");
    }
    try {
      return (long)
          Link.HANDLE.invokeExact(
              memory, type, shape, rank, conversion, hostType, data, count, tensor);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle wrapHandle;

  public static long wrap(
      long memory,
      MemorySegment data,
      long bytes,
      int type,
      MemorySegment shape,
      long rank,
      int flags,
      MemorySegment release,
      MemorySegment context,
      MemorySegment tensor) {
    final class Link {
      static final MethodHandle HANDLE = wrapHandle;
    }
    if (wrapHandle == null) {
      wrapHandle = Downcalls.link("ortbind_tensor_wrap", "(JPJIPJIPPP)J");
    }
    try {
      return (long)
          Link.HANDLE.invokeExact(
              memory, data, bytes, type, shape, rank, flags, release, context, tensor);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle wrapNativeHandle;

  public static long wrapNative(MemorySegment ortValue, int flags, MemorySegment tensor) {
    final class Link {
      static final MethodHandle HANDLE = wrapNativeHandle;
    }
    if (wrapNativeHandle == null) {
      wrapNativeHandle = Downcalls.link("ortbind_tensor_wrap_native", "(PIP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(ortValue, flags, tensor);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle describeHandle;

  public static long describe(
      long tensor,
      MemorySegment type,
      MemorySegment shape,
      MemorySegment rank,
      MemorySegment bytes,
      MemorySegment flags,
      MemorySegment memoryName) {
    final class Link {
      static final MethodHandle HANDLE = describeHandle;
    }
    if (describeHandle == null) {
      describeHandle = Downcalls.link("ortbind_tensor_describe", "(JPPPPPP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(tensor, type, shape, rank, bytes, flags, memoryName);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getHostDataHandle;

  public static long getHostData(long tensor, MemorySegment data) {
    final class Link {
      static final MethodHandle HANDLE = getHostDataHandle;
    }
    if (getHostDataHandle == null) {
      getHostDataHandle = Downcalls.link("ortbind_tensor_get_host_data", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(tensor, data);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getDeviceDataHandle;

  public static long getDeviceData(long tensor, MemorySegment data) {
    final class Link {
      static final MethodHandle HANDLE = getDeviceDataHandle;
    }
    if (getDeviceDataHandle == null) {
      getDeviceDataHandle = Downcalls.link("ortbind_tensor_get_device_data", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(tensor, data);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle writeHandle;

  public static long write(
      long tensor,
      int conversion,
      int hostType,
      MemorySegment data,
      long count,
      MemorySegment hold0) {
    final class Link {
      static final MethodHandle HANDLE = writeHandle;
    }
    if (writeHandle == null) {
      writeHandle = Downcalls.link("ortbind_tensor_write", "(JIIPJP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(tensor, conversion, hostType, data, count, hold0);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle readHandle;

  public static long read(
      long tensor,
      long first,
      int conversion,
      int hostType,
      MemorySegment data,
      long count,
      MemorySegment hold0) {
    final class Link {
      static final MethodHandle HANDLE = readHandle;
    }
    if (readHandle == null) {
      readHandle = Downcalls.link("ortbind_tensor_read", "(JJIIPJP)J");
    }
    try {
      return (long)
          Link.HANDLE.invokeExact(tensor, first, conversion, hostType, data, count, hold0);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle tryWriteHandle;

  public static long tryWrite(
      long tensor,
      int conversion,
      int hostType,
      MemorySegment data,
      long count,
      MemorySegment hold0) {
    final class Link {
      static final MethodHandle HANDLE = tryWriteHandle;
    }
    if (tryWriteHandle == null) {
      tryWriteHandle = Downcalls.linkCritical("ortbind_tensor_try_write", "(JIIPJP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(tensor, conversion, hostType, data, count, hold0);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle tryReadHandle;

  public static long tryRead(
      long tensor,
      long first,
      int conversion,
      int hostType,
      MemorySegment data,
      long count,
      MemorySegment hold0) {
    final class Link {
      static final MethodHandle HANDLE = tryReadHandle;
    }
    if (tryReadHandle == null) {
      tryReadHandle = Downcalls.linkCritical("ortbind_tensor_try_read", "(JJIIPJP)J");
    }
    try {
      return (long)
          Link.HANDLE.invokeExact(tensor, first, conversion, hostType, data, count, hold0);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle writeStringsHandle;

  public static long writeStrings(
      long tensor, MemorySegment data, MemorySegment lengths, long count) {
    final class Link {
      static final MethodHandle HANDLE = writeStringsHandle;
    }
    if (writeStringsHandle == null) {
      writeStringsHandle = Downcalls.link("ortbind_tensor_write_strings", "(JPPJ)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(tensor, data, lengths, count);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle readStringsHandle;

  public static long readStrings(long tensor, MemorySegment strings) {
    final class Link {
      static final MethodHandle HANDLE = readStringsHandle;
    }
    if (readStringsHandle == null) {
      readStringsHandle = Downcalls.link("ortbind_tensor_read_strings", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(tensor, strings);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle copyHandle;

  public static long copy(long source, long target, MemorySegment hold0, MemorySegment hold1) {
    final class Link {
      static final MethodHandle HANDLE = copyHandle;
    }
    if (copyHandle == null) {
      copyHandle = Downcalls.link("ortbind_tensor_copy", "(JJPP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(source, target, hold0, hold1);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle cloneHandle;

  public static long clone(long tensor, long memory, MemorySegment clone, MemorySegment hold0) {
    final class Link {
      static final MethodHandle HANDLE = cloneHandle;
    }
    if (cloneHandle == null) {
      cloneHandle = Downcalls.link("ortbind_tensor_clone", "(JJPP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(tensor, memory, clone, hold0);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle reshapeHandle;

  public static long reshape(long tensor, MemorySegment shape, long rank, MemorySegment reshaped) {
    final class Link {
      static final MethodHandle HANDLE = reshapeHandle;
    }
    if (reshapeHandle == null) {
      reshapeHandle = Downcalls.link("ortbind_tensor_reshape", "(JPJP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(tensor, shape, rank, reshaped);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle sliceHandle;

  public static long slice(
      long tensor, long axis, long start, long end, MemorySegment slice, MemorySegment hold0) {
    final class Link {
      static final MethodHandle HANDLE = sliceHandle;
    }
    if (sliceHandle == null) {
      sliceHandle = Downcalls.link("ortbind_tensor_slice", "(JJJJPP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(tensor, axis, start, end, slice, hold0);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle importDlpackHandle;

  public static long importDlpack(MemorySegment managed, MemorySegment tensor) {
    final class Link {
      static final MethodHandle HANDLE = importDlpackHandle;
    }
    if (importDlpackHandle == null) {
      importDlpackHandle = Downcalls.link("ortbind_tensor_import_dlpack", "(PP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(managed, tensor);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle exportDlpackHandle;

  public static long exportDlpack(long tensor, MemorySegment managed) {
    final class Link {
      static final MethodHandle HANDLE = exportDlpackHandle;
    }
    if (exportDlpackHandle == null) {
      exportDlpackHandle = Downcalls.link("ortbind_tensor_export_dlpack", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(tensor, managed);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
