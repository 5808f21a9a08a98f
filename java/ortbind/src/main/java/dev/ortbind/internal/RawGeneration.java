// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_generation_*}, each linked at its first call. */
@SuppressWarnings("NullAway") // A handle is null only before its first call.
public final class RawGeneration {
  private RawGeneration() {}

  private static volatile MethodHandle closeHandle;

  public static long close(long generation) {
    final class Link {
      static final MethodHandle HANDLE = closeHandle;
    }
    if (closeHandle == null) {
      closeHandle = Downcalls.link("ortbind_generation_close", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(generation);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle cancelHandle;

  public static long cancel(long generation) {
    final class Link {
      static final MethodHandle HANDLE = cancelHandle;
    }
    if (cancelHandle == null) {
      cancelHandle = Downcalls.link("ortbind_generation_cancel", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(generation);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle awaitHandle;

  public static long await(long generation) {
    final class Link {
      static final MethodHandle HANDLE = awaitHandle;
    }
    if (awaitHandle == null) {
      awaitHandle = Downcalls.link("ortbind_generation_wait", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(generation);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle readHandle;

  public static long read(
      long generation,
      long first,
      long microseconds,
      MemorySegment tokens,
      MemorySegment logProbabilities,
      long capacity,
      MemorySegment count,
      MemorySegment finish) {
    final class Link {
      static final MethodHandle HANDLE = readHandle;
    }
    if (readHandle == null) {
      readHandle = Downcalls.link("ortbind_generation_read", "(JJJPPJPP)J");
    }
    try {
      return (long)
          Link.HANDLE.invokeExact(
              generation, first, microseconds, tokens, logProbabilities, capacity, count, finish);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getAlternativesHandle;

  public static long getAlternatives(
      long generation,
      long index,
      MemorySegment tokens,
      MemorySegment logProbabilities,
      MemorySegment count) {
    final class Link {
      static final MethodHandle HANDLE = getAlternativesHandle;
    }
    if (getAlternativesHandle == null) {
      getAlternativesHandle = Downcalls.link("ortbind_generation_get_alternatives", "(JJPPP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(generation, index, tokens, logProbabilities, count);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getCachedTokensHandle;

  public static long getCachedTokens(long generation, MemorySegment count) {
    final class Link {
      static final MethodHandle HANDLE = getCachedTokensHandle;
    }
    if (getCachedTokensHandle == null) {
      getCachedTokensHandle = Downcalls.link("ortbind_generation_get_cached_tokens", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(generation, count);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle notifyHandle;

  public static long notify(long generation, long count, long queue, long tag) {
    final class Link {
      static final MethodHandle HANDLE = notifyHandle;
    }
    if (notifyHandle == null) {
      notifyHandle = Downcalls.link("ortbind_generation_notify", "(JJJJ)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(generation, count, queue, tag);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
