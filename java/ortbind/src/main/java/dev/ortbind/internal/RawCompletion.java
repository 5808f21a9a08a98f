// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_completion_*}, each linked at its first call. */
public final class RawCompletion {
  private RawCompletion() {}

  public static long close(long completion) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_completion_close", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(completion);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long await(long completion) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_completion_wait", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(completion);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long cancel(long completion) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_completion_cancel", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(completion);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long notify(long completion, long queue, long tag) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_completion_notify", "(JJJ)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(completion, queue, tag);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
