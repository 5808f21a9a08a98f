// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_completion_*}, each linked at its first call. */
@SuppressWarnings("NullAway") // A handle is null only before its first call.
public final class RawCompletion {
  private RawCompletion() {}

  private static volatile MethodHandle closeHandle;

  public static long close(long completion) {
    final class Link {
      static final MethodHandle HANDLE = closeHandle;
    }
    if (closeHandle == null) {
      closeHandle = Downcalls.link("ortbind_completion_close", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(completion);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle awaitHandle;

  public static long await(long completion) {
    final class Link {
      static final MethodHandle HANDLE = awaitHandle;
    }
    if (awaitHandle == null) {
      awaitHandle = Downcalls.link("ortbind_completion_wait", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(completion);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle cancelHandle;

  public static long cancel(long completion) {
    final class Link {
      static final MethodHandle HANDLE = cancelHandle;
    }
    if (cancelHandle == null) {
      cancelHandle = Downcalls.link("ortbind_completion_cancel", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(completion);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle notifyHandle;

  public static long notify(long completion, long queue, long tag) {
    final class Link {
      static final MethodHandle HANDLE = notifyHandle;
    }
    if (notifyHandle == null) {
      notifyHandle = Downcalls.link("ortbind_completion_notify", "(JJJ)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(completion, queue, tag);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle queueCreateHandle;

  public static long queueCreate(MemorySegment queue) {
    final class Link {
      static final MethodHandle HANDLE = queueCreateHandle;
    }
    if (queueCreateHandle == null) {
      queueCreateHandle = Downcalls.link("ortbind_completion_queue_create", "(P)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(queue);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle queueCloseHandle;

  public static long queueClose(long queue) {
    final class Link {
      static final MethodHandle HANDLE = queueCloseHandle;
    }
    if (queueCloseHandle == null) {
      queueCloseHandle = Downcalls.link("ortbind_completion_queue_close", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(queue);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle queuePollHandle;

  public static long queuePoll(
      long queue, long microseconds, MemorySegment tags, long capacity, MemorySegment count) {
    final class Link {
      static final MethodHandle HANDLE = queuePollHandle;
    }
    if (queuePollHandle == null) {
      queuePollHandle = Downcalls.link("ortbind_completion_queue_poll", "(JJPJP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(queue, microseconds, tags, capacity, count);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle takeOutputsHandle;

  public static long takeOutputs(
      long completion, MemorySegment outputs, long outputCount, MemorySegment kinds) {
    final class Link {
      static final MethodHandle HANDLE = takeOutputsHandle;
    }
    if (takeOutputsHandle == null) {
      takeOutputsHandle = Downcalls.link("ortbind_completion_take_outputs", "(JPJP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(completion, outputs, outputCount, kinds);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
