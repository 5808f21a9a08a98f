package dev.ortbind;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ortbind.internal.Downcalls;
import dev.ortbind.internal.Handle;
import dev.ortbind.internal.MemoryPressure;
import dev.ortbind.internal.RawSession;
import dev.ortbind.internal.Scratch;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** A run with no binding, in one call of the core. */
final class OneShotRun {
  private OneShotRun() {}

  /**
   * Returns a new value for each output.
   *
   * @param memory where the results go, which the session keeps open
   */
  static OrtBindValue[] run(
      IoBindingSession session,
      Map<String, ? extends OrtBindValue> inputs,
      List<String> outputNames,
      long memory) {
    MemoryPressure.check();
    var handles = new Handle[outputNames.size()];
    Object[] entries = inputs.entrySet().toArray();
    try (Scratch scratch = Scratch.take()) {
      for (int i = 0; i < handles.length; i++) {
        handles[i] = OrtBindValue.blankHandle();
      }
      return call(session, entries, outputNames, memory, handles, scratch);
    } catch (RuntimeException | Error failure) {
      for (Handle handle : handles) {
        if (handle != null) {
          handle.close();
        }
      }
      throw failure;
    }
  }

  private static OrtBindValue[] call(
      IoBindingSession session,
      Object[] entries,
      List<String> outputNames,
      long memory,
      Handle[] handles,
      Scratch scratch) {
    int in = entries.length;
    int out = handles.length;
    // The call's five arrays, end to end: input names, inputs, output names, outputs and kinds.
    long inputsAt = 8L * in;
    long outputNamesAt = inputsAt + 8L * in;
    long outputsAt = outputNamesAt + 8L * out;
    long kindsAt = outputsAt + 8L * out;
    MemorySegment arrays = scratch.allocate(kindsAt + 4L * out, 8);

    var values = new OrtBindValue[in];
    boolean needsHolds = false;
    for (int i = 0; i < in; i++) {
      var entry = (Map.Entry<?, ?>) entries[i];
      values[i] = (OrtBindValue) entry.getValue();
      arrays.set(JAVA_LONG, 8L * i, session.names.address((String) entry.getKey(), scratch));
      arrays.set(JAVA_LONG, inputsAt + 8L * i, values[i].handle.get());
      needsHolds |= values[i].anchor.closeable();
    }
    for (int i = 0; i < out; i++) {
      long name = session.names.address(outputNames.get(i), scratch);
      arrays.set(JAVA_LONG, outputNamesAt + 8L * i, name);
    }

    long number = session.handle.get();
    MemorySegment names = pointer(arrays, 0);
    MemorySegment inputs = pointer(arrays, inputsAt);
    MemorySegment wanted = pointer(arrays, outputNamesAt);
    MemorySegment outputs = pointer(arrays, outputsAt);
    MemorySegment kinds = pointer(arrays, kindsAt);
    RunEvent event = FlightEvents.run(session, null);
    long error =
        needsHolds
            ? RawSession.runHoldingAll(
                number, names, inputs, in, wanted, out, memory, outputs, kinds, holds(values))
            : RawSession.run(number, names, inputs, in, wanted, out, memory, outputs, kinds);
    Reference.reachabilityFence(values);
    Reference.reachabilityFence(session);
    if (event != null) {
      event.finish(error == 0);
    }
    session.handle.check(error);

    // All have an owner before anything is allocated again.
    for (int i = 0; i < out; i++) {
      handles[i].adopt(Scratch.readLong(outputs.address() + 8L * i));
    }
    var results = new OrtBindValue[out];
    for (int i = 0; i < out; i++) {
      int kind = arrays.get(JAVA_INT, kindsAt + 4L * i);
      results[i] = OrtBindValue.of(handles[i], kind, Anchor.NONE);
    }
    return results;
  }

  private static MemorySegment pointer(MemorySegment arrays, long offset) {
    return MemorySegment.ofAddress(arrays.address() + offset);
  }

  private static MemorySegment[] holds(OrtBindValue[] values) {
    List<Anchor> anchors = Arrays.stream(values).map(value -> value.anchor).toList();
    anchors.forEach(Anchor::hold);
    return Anchor.padded(Anchor.holds(anchors), Downcalls.MAX_HOLDS);
  }
}
