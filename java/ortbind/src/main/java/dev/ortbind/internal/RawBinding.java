// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_binding_*}, each linked at its first call. */
public final class RawBinding {
  private RawBinding() {}

  public static long create(
      long session, MemorySegment options, long optionCount, MemorySegment binding) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_binding_create", "(JPJP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(session, options, optionCount, binding);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long close(long binding) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_binding_close", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long getNative(long binding, MemorySegment ioBinding) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_binding_get_native", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, ioBinding);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long getCounter(long binding, int counter, MemorySegment value) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_binding_get_counter", "(JIP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, counter, value);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long bindInput(long binding, MemorySegment name, long value, MemorySegment hold0) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_binding_bind_input", "(JPJP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, name, value, hold0);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long bindOutput(long binding, MemorySegment name, long tensor) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_binding_bind_output", "(JPJ)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, name, tensor);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long bindOutputMemory(long binding, MemorySegment name, long memory) {
    final class Link {
      static final MethodHandle HANDLE =
          Downcalls.link("ortbind_binding_bind_output_memory", "(JPJ)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, name, memory);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long unbindInput(long binding, MemorySegment name) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_binding_unbind_input", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, name);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long clearInputs(long binding) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_binding_clear_inputs", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long clearOutputs(long binding) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_binding_clear_outputs", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long getOutputNames(long binding, MemorySegment names) {
    final class Link {
      static final MethodHandle HANDLE =
          Downcalls.link("ortbind_binding_get_output_names", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, names);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long getInput(long binding, MemorySegment name, MemorySegment value) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_binding_get_input", "(JPP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, name, value);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long getOutput(
      long binding, MemorySegment name, MemorySegment value, MemorySegment kind) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_binding_get_output", "(JPPP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, name, value, kind);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long run(long binding) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_binding_run", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long runHolding(
      long binding,
      MemorySegment hold0,
      MemorySegment hold1,
      MemorySegment hold2,
      MemorySegment hold3) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_binding_run", "(JPPPP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, hold0, hold1, hold2, hold3);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long runHoldingAll(long binding, MemorySegment[] holds) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_binding_run", "(JA)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, holds);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long start(long binding) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_binding_start", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long submit(long binding, MemorySegment completion) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_binding_submit", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, completion);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long await(long binding) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_binding_wait", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long cancel(long binding) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_binding_cancel", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long setTimeout(long binding, long microseconds) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_binding_set_timeout", "(JJ)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, microseconds);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long setGraphCapture(long binding, int enabled) {
    final class Link {
      static final MethodHandle HANDLE =
          Downcalls.link("ortbind_binding_set_graph_capture", "(JI)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, enabled);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long bindState(
      long binding,
      MemorySegment output,
      MemorySegment input,
      long initial,
      MemorySegment options,
      long optionCount,
      MemorySegment hold0) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_binding_bind_state", "(JPPJPJP)J");
    }
    try {
      return (long)
          Link.HANDLE.invokeExact(binding, output, input, initial, options, optionCount, hold0);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long bindKvCache(
      long binding, long maxTokens, MemorySegment options, long optionCount) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_binding_bind_kv_cache", "(JJPJ)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, maxTokens, options, optionCount);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long setPadding(long binding, MemorySegment counts, long batch) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_binding_set_padding", "(JPJ)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, counts, batch);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long getStateLength(long binding, MemorySegment length) {
    final class Link {
      static final MethodHandle HANDLE =
          Downcalls.link("ortbind_binding_get_state_length", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, length);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long resetState(long binding) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_binding_reset_state", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long truncateState(long binding, long length) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_binding_truncate_state", "(JJ)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, length);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long reorderState(long binding, MemorySegment rows, long count) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_binding_reorder_state", "(JPJ)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, rows, count);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  public static long forkState(long source, long target) {
    final class Link {
      static final MethodHandle HANDLE = Downcalls.link("ortbind_binding_fork_state", "(JJ)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(source, target);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
