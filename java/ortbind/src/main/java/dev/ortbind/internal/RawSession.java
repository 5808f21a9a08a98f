// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_session_*}, each linked at its first call. */
@SuppressWarnings("NullAway") // A handle is null only before its first call.
public final class RawSession {
  private RawSession() {}

  private static volatile MethodHandle openHandle;

  public static long open(
      MemorySegment path, MemorySegment options, long optionCount, MemorySegment session) {
    final class Link {
      static final MethodHandle HANDLE = openHandle;
    }
    if (openHandle == null) {
      openHandle = Downcalls.link("ortbind_session_open", "(PPJP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(path, options, optionCount, session);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle openBytesHandle;

  public static long openBytes(
      MemorySegment model,
      long bytes,
      MemorySegment options,
      long optionCount,
      MemorySegment session) {
    final class Link {
      static final MethodHandle HANDLE = openBytesHandle;
    }
    if (openBytesHandle == null) {
      openBytesHandle = Downcalls.link("ortbind_session_open_bytes", "(PJPJP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(model, bytes, options, optionCount, session);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle wrapNativeHandle;

  public static long wrapNative(MemorySegment ortSession, int owned, MemorySegment session) {
    final class Link {
      static final MethodHandle HANDLE = wrapNativeHandle;
    }
    if (wrapNativeHandle == null) {
      wrapNativeHandle = Downcalls.link("ortbind_session_wrap_native", "(PIP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(ortSession, owned, session);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle closeHandle;

  public static long close(long session) {
    final class Link {
      static final MethodHandle HANDLE = closeHandle;
    }
    if (closeHandle == null) {
      closeHandle = Downcalls.link("ortbind_session_close", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(session);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getNativeHandle;

  public static long getNative(long session, MemorySegment ortSession) {
    final class Link {
      static final MethodHandle HANDLE = getNativeHandle;
    }
    if (getNativeHandle == null) {
      getNativeHandle = Downcalls.link("ortbind_session_get_native", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(session, ortSession);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getMemoryHandle;

  public static long getMemory(long session, MemorySegment memory) {
    final class Link {
      static final MethodHandle HANDLE = getMemoryHandle;
    }
    if (getMemoryHandle == null) {
      getMemoryHandle = Downcalls.link("ortbind_session_get_memory", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(session, memory);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle describeHandle;

  public static long describe(long session, MemorySegment pairs) {
    final class Link {
      static final MethodHandle HANDLE = describeHandle;
    }
    if (describeHandle == null) {
      describeHandle = Downcalls.link("ortbind_session_describe", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(session, pairs);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getPortCountHandle;

  public static long getPortCount(long session, int role, MemorySegment count) {
    final class Link {
      static final MethodHandle HANDLE = getPortCountHandle;
    }
    if (getPortCountHandle == null) {
      getPortCountHandle = Downcalls.link("ortbind_session_get_port_count", "(JIP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(session, role, count);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getPortHandle;

  public static long getPort(
      long session,
      int role,
      long index,
      MemorySegment kind,
      MemorySegment type,
      MemorySegment shape,
      MemorySegment rank,
      MemorySegment texts) {
    final class Link {
      static final MethodHandle HANDLE = getPortHandle;
    }
    if (getPortHandle == null) {
      getPortHandle = Downcalls.link("ortbind_session_get_port", "(JIJPPPPP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(session, role, index, kind, type, shape, rank, texts);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getStatePairsHandle;

  public static long getStatePairs(long session, MemorySegment pairs) {
    final class Link {
      static final MethodHandle HANDLE = getStatePairsHandle;
    }
    if (getStatePairsHandle == null) {
      getStatePairsHandle = Downcalls.link("ortbind_session_get_state_pairs", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(session, pairs);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getPortLayoutHandle;

  public static long getPortLayout(long session, int role, long index, MemorySegment pairs) {
    final class Link {
      static final MethodHandle HANDLE = getPortLayoutHandle;
    }
    if (getPortLayoutHandle == null) {
      getPortLayoutHandle = Downcalls.link("ortbind_session_get_port_layout", "(JIJP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(session, role, index, pairs);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getStatisticsHandle;

  public static long getStatistics(long session, MemorySegment pairs) {
    final class Link {
      static final MethodHandle HANDLE = getStatisticsHandle;
    }
    if (getStatisticsHandle == null) {
      getStatisticsHandle = Downcalls.link("ortbind_session_get_statistics", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(session, pairs);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle shrinkHandle;

  public static long shrink(long session) {
    final class Link {
      static final MethodHandle HANDLE = shrinkHandle;
    }
    if (shrinkHandle == null) {
      shrinkHandle = Downcalls.link("ortbind_session_shrink", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(session);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle endProfilingHandle;

  public static long endProfiling(long session, MemorySegment path) {
    final class Link {
      static final MethodHandle HANDLE = endProfilingHandle;
    }
    if (endProfilingHandle == null) {
      endProfilingHandle = Downcalls.link("ortbind_session_end_profiling", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(session, path);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle runHandle;

  public static long run(
      long session,
      MemorySegment inputNames,
      MemorySegment inputs,
      long inputCount,
      MemorySegment outputNames,
      long outputCount,
      long memory,
      MemorySegment outputs,
      MemorySegment kinds) {
    final class Link {
      static final MethodHandle HANDLE = runHandle;
    }
    if (runHandle == null) {
      runHandle = Downcalls.link("ortbind_session_run", "(JPPJPJJPP)J");
    }
    try {
      return (long)
          Link.HANDLE.invokeExact(
              session,
              inputNames,
              inputs,
              inputCount,
              outputNames,
              outputCount,
              memory,
              outputs,
              kinds);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle runHoldingAllHandle;

  public static long runHoldingAll(
      long session,
      MemorySegment inputNames,
      MemorySegment inputs,
      long inputCount,
      MemorySegment outputNames,
      long outputCount,
      long memory,
      MemorySegment outputs,
      MemorySegment kinds,
      MemorySegment[] holds) {
    final class Link {
      static final MethodHandle HANDLE = runHoldingAllHandle;
    }
    if (runHoldingAllHandle == null) {
      runHoldingAllHandle = Downcalls.link("ortbind_session_run", "(JPPJPJJPPA)J");
    }
    try {
      return (long)
          Link.HANDLE.invokeExact(
              session,
              inputNames,
              inputs,
              inputCount,
              outputNames,
              outputCount,
              memory,
              outputs,
              kinds,
              holds);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
