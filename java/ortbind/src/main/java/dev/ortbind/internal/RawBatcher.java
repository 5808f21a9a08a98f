// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_batcher_*}, each linked at its first call. */
@SuppressWarnings("NullAway") // A handle is null only before its first call.
public final class RawBatcher {
  private RawBatcher() {}

  private static volatile MethodHandle createHandle;

  public static long create(
      MemorySegment sessions,
      long sessionCount,
      MemorySegment options,
      long optionCount,
      MemorySegment batcher) {
    final class Link {
      static final MethodHandle HANDLE = createHandle;
    }
    if (createHandle == null) {
      createHandle = Downcalls.link("ortbind_batcher_create", "(PJPJP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(sessions, sessionCount, options, optionCount, batcher);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle closeHandle;

  public static long close(long batcher) {
    final class Link {
      static final MethodHandle HANDLE = closeHandle;
    }
    if (closeHandle == null) {
      closeHandle = Downcalls.link("ortbind_batcher_close", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(batcher);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getOutputNamesHandle;

  public static long getOutputNames(long batcher, MemorySegment names) {
    final class Link {
      static final MethodHandle HANDLE = getOutputNamesHandle;
    }
    if (getOutputNamesHandle == null) {
      getOutputNamesHandle = Downcalls.link("ortbind_batcher_get_output_names", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(batcher, names);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getStatisticsHandle;

  public static long getStatistics(long batcher, MemorySegment pairs) {
    final class Link {
      static final MethodHandle HANDLE = getStatisticsHandle;
    }
    if (getStatisticsHandle == null) {
      getStatisticsHandle = Downcalls.link("ortbind_batcher_get_statistics", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(batcher, pairs);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle takeLogHandle;

  public static long takeLog(long batcher, int keepLogging, MemorySegment pairs) {
    final class Link {
      static final MethodHandle HANDLE = takeLogHandle;
    }
    if (takeLogHandle == null) {
      takeLogHandle = Downcalls.link("ortbind_batcher_take_log", "(JIP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(batcher, keepLogging, pairs);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle pauseHandle;

  public static long pause(long batcher) {
    final class Link {
      static final MethodHandle HANDLE = pauseHandle;
    }
    if (pauseHandle == null) {
      pauseHandle = Downcalls.link("ortbind_batcher_pause", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(batcher);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle resumeHandle;

  public static long resume(long batcher) {
    final class Link {
      static final MethodHandle HANDLE = resumeHandle;
    }
    if (resumeHandle == null) {
      resumeHandle = Downcalls.link("ortbind_batcher_resume", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(batcher);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle warmUpHandle;

  public static long warmUp(
      long batcher, MemorySegment inputNames, MemorySegment inputs, long inputCount) {
    final class Link {
      static final MethodHandle HANDLE = warmUpHandle;
    }
    if (warmUpHandle == null) {
      warmUpHandle = Downcalls.link("ortbind_batcher_warm_up", "(JPPJ)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(batcher, inputNames, inputs, inputCount);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle warmUpHoldingAllHandle;

  public static long warmUpHoldingAll(
      long batcher,
      MemorySegment inputNames,
      MemorySegment inputs,
      long inputCount,
      MemorySegment[] holds) {
    final class Link {
      static final MethodHandle HANDLE = warmUpHoldingAllHandle;
    }
    if (warmUpHoldingAllHandle == null) {
      warmUpHoldingAllHandle = Downcalls.link("ortbind_batcher_warm_up", "(JPPJA)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(batcher, inputNames, inputs, inputCount, holds);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle submitHandle;

  public static long submit(
      long batcher,
      MemorySegment inputNames,
      MemorySegment inputs,
      long inputCount,
      MemorySegment options,
      long optionCount,
      MemorySegment completion) {
    final class Link {
      static final MethodHandle HANDLE = submitHandle;
    }
    if (submitHandle == null) {
      submitHandle = Downcalls.link("ortbind_batcher_submit", "(JPPJPJP)J");
    }
    try {
      return (long)
          Link.HANDLE.invokeExact(
              batcher, inputNames, inputs, inputCount, options, optionCount, completion);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle submitHoldingAllHandle;

  public static long submitHoldingAll(
      long batcher,
      MemorySegment inputNames,
      MemorySegment inputs,
      long inputCount,
      MemorySegment options,
      long optionCount,
      MemorySegment completion,
      MemorySegment[] holds) {
    final class Link {
      static final MethodHandle HANDLE = submitHoldingAllHandle;
    }
    if (submitHoldingAllHandle == null) {
      submitHoldingAllHandle = Downcalls.link("ortbind_batcher_submit", "(JPPJPJPA)J");
    }
    try {
      return (long)
          Link.HANDLE.invokeExact(
              batcher, inputNames, inputs, inputCount, options, optionCount, completion, holds);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle runHandle;

  public static long run(
      long batcher,
      MemorySegment inputNames,
      MemorySegment inputs,
      long inputCount,
      MemorySegment options,
      long optionCount,
      MemorySegment outputs,
      long outputCount,
      MemorySegment kinds) {
    final class Link {
      static final MethodHandle HANDLE = runHandle;
    }
    if (runHandle == null) {
      runHandle = Downcalls.link("ortbind_batcher_run", "(JPPJPJPJP)J");
    }
    try {
      return (long)
          Link.HANDLE.invokeExact(
              batcher,
              inputNames,
              inputs,
              inputCount,
              options,
              optionCount,
              outputs,
              outputCount,
              kinds);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle runHoldingAllHandle;

  public static long runHoldingAll(
      long batcher,
      MemorySegment inputNames,
      MemorySegment inputs,
      long inputCount,
      MemorySegment options,
      long optionCount,
      MemorySegment outputs,
      long outputCount,
      MemorySegment kinds,
      MemorySegment[] holds) {
    final class Link {
      static final MethodHandle HANDLE = runHoldingAllHandle;
    }
    if (runHoldingAllHandle == null) {
      runHoldingAllHandle = Downcalls.link("ortbind_batcher_run", "(JPPJPJPJPA)J");
    }
    try {
      return (long)
          Link.HANDLE.invokeExact(
              batcher,
              inputNames,
              inputs,
              inputCount,
              options,
              optionCount,
              outputs,
              outputCount,
              kinds,
              holds);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
