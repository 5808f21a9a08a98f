// Generated from include/ortbind/ortbind.h by tools/bindgen. Do not edit.
package dev.ortbind.internal;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** The functions {@code ortbind_binding_*}, each linked at its first call. */
@SuppressWarnings("NullAway") // A handle is null only before its first call.
public final class RawBinding {
  private RawBinding() {}

  private static volatile MethodHandle createHandle;

  public static long create(
      long session, MemorySegment options, long optionCount, MemorySegment binding) {
    final class Link {
      static final MethodHandle HANDLE = createHandle;
    }
    if (createHandle == null) {
      createHandle = Downcalls.link("ortbind_binding_create", "(JPJP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(session, options, optionCount, binding);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle closeHandle;

  public static long close(long binding) {
    final class Link {
      static final MethodHandle HANDLE = closeHandle;
    }
    if (closeHandle == null) {
      closeHandle = Downcalls.link("ortbind_binding_close", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getNativeHandle;

  public static long getNative(long binding, MemorySegment ioBinding) {
    final class Link {
      static final MethodHandle HANDLE = getNativeHandle;
    }
    if (getNativeHandle == null) {
      getNativeHandle = Downcalls.link("ortbind_binding_get_native", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, ioBinding);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getCounterHandle;

  public static long getCounter(long binding, int counter, MemorySegment value) {
    final class Link {
      static final MethodHandle HANDLE = getCounterHandle;
    }
    if (getCounterHandle == null) {
      getCounterHandle = Downcalls.link("ortbind_binding_get_counter", "(JIP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, counter, value);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle bindInputHandle;

  public static long bindInput(long binding, MemorySegment name, long value, MemorySegment hold0) {
    final class Link {
      static final MethodHandle HANDLE = bindInputHandle;
    }
    if (bindInputHandle == null) {
      bindInputHandle = Downcalls.link("ortbind_binding_bind_input", "(JPJP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, name, value, hold0);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle bindOutputHandle;

  public static long bindOutput(long binding, MemorySegment name, long tensor) {
    final class Link {
      static final MethodHandle HANDLE = bindOutputHandle;
    }
    if (bindOutputHandle == null) {
      bindOutputHandle = Downcalls.link("ortbind_binding_bind_output", "(JPJ)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, name, tensor);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle bindOutputMemoryHandle;

  public static long bindOutputMemory(long binding, MemorySegment name, long memory) {
    final class Link {
      static final MethodHandle HANDLE = bindOutputMemoryHandle;
    }
    if (bindOutputMemoryHandle == null) {
      bindOutputMemoryHandle = Downcalls.link("ortbind_binding_bind_output_memory", "(JPJ)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, name, memory);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle unbindInputHandle;

  public static long unbindInput(long binding, MemorySegment name) {
    final class Link {
      static final MethodHandle HANDLE = unbindInputHandle;
    }
    if (unbindInputHandle == null) {
      unbindInputHandle = Downcalls.link("ortbind_binding_unbind_input", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, name);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle clearInputsHandle;

  public static long clearInputs(long binding) {
    final class Link {
      static final MethodHandle HANDLE = clearInputsHandle;
    }
    if (clearInputsHandle == null) {
      clearInputsHandle = Downcalls.link("ortbind_binding_clear_inputs", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle clearOutputsHandle;

  public static long clearOutputs(long binding) {
    final class Link {
      static final MethodHandle HANDLE = clearOutputsHandle;
    }
    if (clearOutputsHandle == null) {
      clearOutputsHandle = Downcalls.link("ortbind_binding_clear_outputs", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getOutputNamesHandle;

  public static long getOutputNames(long binding, MemorySegment names) {
    final class Link {
      static final MethodHandle HANDLE = getOutputNamesHandle;
    }
    if (getOutputNamesHandle == null) {
      getOutputNamesHandle = Downcalls.link("ortbind_binding_get_output_names", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, names);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getInputHandle;

  public static long getInput(long binding, MemorySegment name, MemorySegment value) {
    final class Link {
      static final MethodHandle HANDLE = getInputHandle;
    }
    if (getInputHandle == null) {
      getInputHandle = Downcalls.link("ortbind_binding_get_input", "(JPP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, name, value);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getOutputHandle;

  public static long getOutput(
      long binding, MemorySegment name, MemorySegment value, MemorySegment kind) {
    final class Link {
      static final MethodHandle HANDLE = getOutputHandle;
    }
    if (getOutputHandle == null) {
      getOutputHandle = Downcalls.link("ortbind_binding_get_output", "(JPPP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, name, value, kind);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle runHandle;

  public static long run(long binding) {
    final class Link {
      static final MethodHandle HANDLE = runHandle;
    }
    if (runHandle == null) {
      runHandle = Downcalls.link("ortbind_binding_run", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle runHoldingHandle;

  public static long runHolding(
      long binding,
      MemorySegment hold0,
      MemorySegment hold1,
      MemorySegment hold2,
      MemorySegment hold3) {
    final class Link {
      static final MethodHandle HANDLE = runHoldingHandle;
    }
    if (runHoldingHandle == null) {
      runHoldingHandle = Downcalls.link("ortbind_binding_run", "(JPPPP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, hold0, hold1, hold2, hold3);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle runHoldingAllHandle;

  public static long runHoldingAll(long binding, MemorySegment[] holds) {
    final class Link {
      static final MethodHandle HANDLE = runHoldingAllHandle;
    }
    if (runHoldingAllHandle == null) {
      runHoldingAllHandle = Downcalls.link("ortbind_binding_run", "(JA)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, holds);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle startHandle;

  public static long start(long binding) {
    final class Link {
      static final MethodHandle HANDLE = startHandle;
    }
    if (startHandle == null) {
      startHandle = Downcalls.link("ortbind_binding_start", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle submitHandle;

  public static long submit(long binding, MemorySegment completion) {
    final class Link {
      static final MethodHandle HANDLE = submitHandle;
    }
    if (submitHandle == null) {
      submitHandle = Downcalls.link("ortbind_binding_submit", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, completion);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle awaitHandle;

  public static long await(long binding) {
    final class Link {
      static final MethodHandle HANDLE = awaitHandle;
    }
    if (awaitHandle == null) {
      awaitHandle = Downcalls.link("ortbind_binding_wait", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle cancelHandle;

  public static long cancel(long binding) {
    final class Link {
      static final MethodHandle HANDLE = cancelHandle;
    }
    if (cancelHandle == null) {
      cancelHandle = Downcalls.link("ortbind_binding_cancel", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle setTimeoutHandle;

  public static long setTimeout(long binding, long microseconds) {
    final class Link {
      static final MethodHandle HANDLE = setTimeoutHandle;
    }
    if (setTimeoutHandle == null) {
      setTimeoutHandle = Downcalls.link("ortbind_binding_set_timeout", "(JJ)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, microseconds);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle setGraphCaptureHandle;

  public static long setGraphCapture(long binding, int enabled) {
    final class Link {
      static final MethodHandle HANDLE = setGraphCaptureHandle;
    }
    if (setGraphCaptureHandle == null) {
      setGraphCaptureHandle = Downcalls.link("ortbind_binding_set_graph_capture", "(JI)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, enabled);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle bindStateHandle;

  public static long bindState(
      long binding,
      MemorySegment output,
      MemorySegment input,
      long initial,
      MemorySegment options,
      long optionCount,
      MemorySegment hold0) {
    final class Link {
      static final MethodHandle HANDLE = bindStateHandle;
    }
    if (bindStateHandle == null) {
      bindStateHandle = Downcalls.link("ortbind_binding_bind_state", "(JPPJPJP)J");
    }
    try {
      return (long)
          Link.HANDLE.invokeExact(binding, output, input, initial, options, optionCount, hold0);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle bindKvCacheHandle;

  public static long bindKvCache(
      long binding, long maxTokens, MemorySegment options, long optionCount) {
    final class Link {
      static final MethodHandle HANDLE = bindKvCacheHandle;
    }
    if (bindKvCacheHandle == null) {
      bindKvCacheHandle = Downcalls.link("ortbind_binding_bind_kv_cache", "(JJPJ)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, maxTokens, options, optionCount);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle setPaddingHandle;

  public static long setPadding(long binding, MemorySegment counts, long batch) {
    final class Link {
      static final MethodHandle HANDLE = setPaddingHandle;
    }
    if (setPaddingHandle == null) {
      setPaddingHandle = Downcalls.link("ortbind_binding_set_padding", "(JPJ)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, counts, batch);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle getStateLengthHandle;

  public static long getStateLength(long binding, MemorySegment length) {
    final class Link {
      static final MethodHandle HANDLE = getStateLengthHandle;
    }
    if (getStateLengthHandle == null) {
      getStateLengthHandle = Downcalls.link("ortbind_binding_get_state_length", "(JP)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, length);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle resetStateHandle;

  public static long resetState(long binding) {
    final class Link {
      static final MethodHandle HANDLE = resetStateHandle;
    }
    if (resetStateHandle == null) {
      resetStateHandle = Downcalls.link("ortbind_binding_reset_state", "(J)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle truncateStateHandle;

  public static long truncateState(long binding, long length) {
    final class Link {
      static final MethodHandle HANDLE = truncateStateHandle;
    }
    if (truncateStateHandle == null) {
      truncateStateHandle = Downcalls.link("ortbind_binding_truncate_state", "(JJ)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, length);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle reorderStateHandle;

  public static long reorderState(long binding, MemorySegment rows, long count) {
    final class Link {
      static final MethodHandle HANDLE = reorderStateHandle;
    }
    if (reorderStateHandle == null) {
      reorderStateHandle = Downcalls.link("ortbind_binding_reorder_state", "(JPJ)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(binding, rows, count);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }

  private static volatile MethodHandle forkStateHandle;

  public static long forkState(long source, long target) {
    final class Link {
      static final MethodHandle HANDLE = forkStateHandle;
    }
    if (forkStateHandle == null) {
      forkStateHandle = Downcalls.link("ortbind_binding_fork_state", "(JJ)J");
    }
    try {
      return (long) Link.HANDLE.invokeExact(source, target);
    } catch (Throwable thrown) {
      throw Downcalls.unchecked(thrown);
    }
  }
}
