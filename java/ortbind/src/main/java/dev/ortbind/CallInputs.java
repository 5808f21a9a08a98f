package dev.ortbind;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ortbind.internal.Downcalls;
import dev.ortbind.internal.Scratch;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Named values as the two arrays of a raw call, valid while their scratch is open. */
final class CallInputs {
  final MemorySegment names;
  final MemorySegment handles;
  final int count;

  /** Null unless a value wraps memory that could be closed. See {@link Anchor}. */
  final MemorySegment @Nullable [] holds;

  private final OrtBindValue[] values;

  CallInputs(Map<String, ? extends OrtBindValue> inputs, PortNames known, Scratch scratch) {
    Object[] entries = inputs.entrySet().toArray();
    count = entries.length;
    values = new OrtBindValue[count];
    MemorySegment arrays = scratch.allocate(16L * count, 8);
    boolean needsHolds = false;
    for (int i = 0; i < count; i++) {
      var entry = (Map.Entry<?, ?>) entries[i];
      values[i] = (OrtBindValue) entry.getValue();
      arrays.setAtIndex(JAVA_LONG, i, known.address((String) entry.getKey(), scratch));
      arrays.setAtIndex(JAVA_LONG, (long) count + i, values[i].handle.get());
      needsHolds |= values[i].anchor.closeable();
    }
    names = MemorySegment.ofAddress(arrays.address());
    handles = MemorySegment.ofAddress(arrays.address() + 8L * count);
    holds = needsHolds ? holdsOf(values) : null;
  }

  /** Passes on the result of the raw call, and keeps the values from being reaped until then. */
  long after(long error) {
    Reference.reachabilityFence(values);
    return error;
  }

  private static MemorySegment[] holdsOf(OrtBindValue[] values) {
    List<Anchor> anchors = Arrays.stream(values).map(value -> value.anchor).toList();
    anchors.forEach(Anchor::hold);
    return Anchor.padded(Anchor.holds(anchors), Downcalls.MAX_HOLDS);
  }
}
