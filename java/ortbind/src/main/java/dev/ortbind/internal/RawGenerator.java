// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_generator_*}, each linked at its first call. */
@SuppressWarnings("NullAway") // A handle is null only before its first call.
public final class RawGenerator {
  private RawGenerator() {}

  private static volatile MethodHandle createHandle;

  public static long create(
      long session, MemorySegment options, long optionCount, MemorySegment generator) {
    final class Link {
      static final MethodHandle HANDLE = createHandle;
    }
    if (createHandle == null) {
      createHandle = Downcalls.link("ortbind_generator_create", "(JPJP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(session, options, optionCount, generator);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle closeHandle;

  public static long close(long generator) {
    final class Link {
      static final MethodHandle HANDLE = closeHandle;
    }
    if (closeHandle == null) {
      closeHandle = Downcalls.link("ortbind_generator_close", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(generator);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle describeHandle;

  public static long describe(long generator, MemorySegment pairs) {
    final class Link {
      static final MethodHandle HANDLE = describeHandle;
    }
    if (describeHandle == null) {
      describeHandle = Downcalls.link("ortbind_generator_describe", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(generator, pairs);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getStatisticsHandle;

  public static long getStatistics(long generator, MemorySegment pairs) {
    final class Link {
      static final MethodHandle HANDLE = getStatisticsHandle;
    }
    if (getStatisticsHandle == null) {
      getStatisticsHandle = Downcalls.link("ortbind_generator_get_statistics", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(generator, pairs);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle submitHandle;

  public static long submit(
      long generator,
      MemorySegment prompt,
      long promptCount,
      MemorySegment inputNames,
      MemorySegment inputs,
      long inputCount,
      MemorySegment options,
      long optionCount,
      MemorySegment generation) {
    final class Link {
      static final MethodHandle HANDLE = submitHandle;
    }
    if (submitHandle == null) {
      submitHandle = Downcalls.link("ortbind_generator_submit", "(JPJPPJPJP)J");
    }
    try {
      return (long)
          Link.HANDLE.invokeExact(
              generator,
              prompt,
              promptCount,
              inputNames,
              inputs,
              inputCount,
              options,
              optionCount,
              generation);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle submitHoldingAllHandle;

  public static long submitHoldingAll(
      long generator,
      MemorySegment prompt,
      long promptCount,
      MemorySegment inputNames,
      MemorySegment inputs,
      long inputCount,
      MemorySegment options,
      long optionCount,
      MemorySegment generation,
      MemorySegment[] holds) {
    final class Link {
      static final MethodHandle HANDLE = submitHoldingAllHandle;
    }
    if (submitHoldingAllHandle == null) {
      submitHoldingAllHandle = Downcalls.link("ortbind_generator_submit", "(JPJPPJPJPA)J");
    }
    try {
      return (long)
          Link.HANDLE.invokeExact(
              generator,
              prompt,
              promptCount,
              inputNames,
              inputs,
              inputCount,
              options,
              optionCount,
              generation,
              holds);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
