// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_session_*}, each linked at its first call. */
public final class RawSession {
  private RawSession() {}

  public static long open(
      MemorySegment path, MemorySegment options, long optionCount, MemorySegment session) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_session_open", "(PPJP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(path, options, optionCount, session);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long openBytes(
      MemorySegment model,
      long bytes,
      MemorySegment options,
      long optionCount,
      MemorySegment session) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_session_open_bytes", "(PJPJP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(model, bytes, options, optionCount, session);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long wrapNative(MemorySegment ortSession, int owned, MemorySegment session) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_session_wrap_native", "(PIP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(ortSession, owned, session);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long close(long session) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_session_close", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(session);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long getNative(long session, MemorySegment ortSession) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_session_get_native", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(session, ortSession);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long getMemory(long session, MemorySegment memory) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_session_get_memory", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(session, memory);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long describe(long session, MemorySegment pairs) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_session_describe", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(session, pairs);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long getPortCount(long session, int role, MemorySegment count) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_session_get_port_count", "(JIP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(session, role, count);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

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
      static final MethodHandle HANDLE = Downcalls.link("ortbind_session_get_port", "(JIJPPPPP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(session, role, index, kind, type, shape, rank, texts);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long getStatePairs(long session, MemorySegment pairs) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_session_get_state_pairs", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(session, pairs);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long getStatistics(long session, MemorySegment pairs) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_session_get_statistics", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(session, pairs);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long shrink(long session) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_session_shrink", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(session);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long endProfiling(long session, MemorySegment path) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_session_end_profiling", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(session, path);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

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
      static final MethodHandle HANDLE = Downcalls.link("ortbind_session_run", "(JPPJPJJPP)J");
    }
    try {
      return (long)
          Link.HANDLE.invokeExact(
              session, inputNames, inputs, inputCount, outputNames, outputCount, memory, outputs, kinds);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
