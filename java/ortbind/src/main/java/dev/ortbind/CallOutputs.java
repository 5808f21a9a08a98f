package dev.ortbind;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.ortbind.internal.Handle;
import dev.ortbind.internal.MemoryPressure;
import dev.ortbind.internal.Scratch;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** The arrays in which a raw call leaves its outputs and their kinds. */
final class CallOutputs {
  /** A raw call that fills them. It returns the core's error, or 0. */
  @FunctionalInterface
  interface Call {
    long call(Scratch scratch, MemorySegment outputs, MemorySegment kinds);
  }

  private CallOutputs() {}

  /** Makes the call, and takes over its outputs. If anything fails, none is left open. */
  static OrtRunResult receive(List<String> names, Handle callee, Call call) {
    MemoryPressure.check();
    int count = names.size();
    var handles = new Handle[count];
    try (Scratch scratch = Scratch.take()) {
      for (int i = 0; i < count; i++) {
        handles[i] = OrtBindValue.blankHandle();
      }
      MemorySegment arrays = scratch.allocate(12L * count, 8);
      MemorySegment outputs = MemorySegment.ofAddress(arrays.address());
      MemorySegment kinds = MemorySegment.ofAddress(arrays.address() + 8L * count);
      callee.check(call.call(scratch, outputs, kinds));
      // All have an owner before anything is allocated again.
      for (int i = 0; i < count; i++) {
        handles[i].adopt(Scratch.readLong(outputs.address() + 8L * i));
      }
      var values = new OrtBindValue[count];
      for (int i = 0; i < count; i++) {
        int kind = arrays.get(JAVA_INT, 8L * count + 4L * i);
        values[i] = OrtBindValue.of(handles[i], kind, Anchor.NONE);
      }
      return new OrtRunResult(names, values);
    } catch (RuntimeException | Error failure) {
      for (Handle handle : handles) {
        if (handle != null) {
          handle.release();
        }
      }
      throw failure;
    }
  }
}
