// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_stream_*}, each linked at its first call. */
@SuppressWarnings("NullAway") // A handle is null only before its first call.
public final class RawStream {
  private RawStream() {}

  private static volatile MethodHandle openHandle;

  public static long open(long batcher, MemorySegment stream) {
    final class Link {
      static final MethodHandle HANDLE = openHandle;
    }
    if (openHandle == null) {
      openHandle = Downcalls.link("ortbind_stream_open", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(batcher, stream);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle closeHandle;

  public static long close(long stream) {
    final class Link {
      static final MethodHandle HANDLE = closeHandle;
    }
    if (closeHandle == null) {
      closeHandle = Downcalls.link("ortbind_stream_close", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(stream);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle submitHandle;

  public static long submit(
      long stream,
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
      submitHandle = Downcalls.link("ortbind_stream_submit", "(JPPJPJP)J");
    }
    try {
      return (long)
          Link.HANDLE.invokeExact(
              stream, inputNames, inputs, inputCount, options, optionCount, completion);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle submitHoldingAllHandle;

  public static long submitHoldingAll(
      long stream,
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
      submitHoldingAllHandle = Downcalls.link("ortbind_stream_submit", "(JPPJPJPA)J");
    }
    try {
      return (long)
          Link.HANDLE.invokeExact(
              stream, inputNames, inputs, inputCount, options, optionCount, completion, holds);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle runHandle;

  public static long run(
      long stream,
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
      runHandle = Downcalls.link("ortbind_stream_run", "(JPPJPJPJP)J");
    }
    try {
      return (long)
          Link.HANDLE.invokeExact(
              stream,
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
      long stream,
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
      runHoldingAllHandle = Downcalls.link("ortbind_stream_run", "(JPPJPJPJPA)J");
    }
    try {
      return (long)
          Link.HANDLE.invokeExact(
              stream,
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
