package dev.ortbind;

import dev.ortbind.internal.Downcalls;
import dev.ortbind.internal.RawBinding;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The anchors of what one binding has bound. It keeps them reachable, and holds their arenas open
 * through each run. The binding lets one thread in at a time.
 */
final class BoundAnchors {
  private static final int FEW = 4;
  private static final MemorySegment[] NO_HOLDS = {};

  private final Map<String, Anchor> inputs = new HashMap<>();
  private final Map<String, Anchor> outputs = new HashMap<>();
  private MemorySegment @Nullable [] holds = NO_HOLDS; // null after a change

  Anchor input(String name) {
    return inputs.getOrDefault(name, Anchor.NONE);
  }

  Anchor output(String name) {
    return outputs.getOrDefault(name, Anchor.NONE);
  }

  /** Call before binding wrapped memory, so that recording its anchor afterwards cannot fail. */
  void reserveInput(String name) {
    inputs.putIfAbsent(name, Anchor.NONE);
  }

  /** Like {@link #reserveInput}. */
  void reserveOutput(String name) {
    outputs.putIfAbsent(name, Anchor.NONE);
  }

  void setInput(String name, Anchor anchor) {
    set(inputs, name, anchor);
  }

  void setOutput(String name, Anchor anchor) {
    set(outputs, name, anchor);
  }

  void clearInputs() {
    inputs.clear();
    holds = null;
  }

  void clearOutputs() {
    outputs.clear();
    holds = null;
  }

  /** One segment of each closeable arena, in an array that no raw call needs to pad. */
  MemorySegment[] holds(int fewLength) {
    var all = new ArrayList<>(inputs.values());
    all.addAll(outputs.values());
    MemorySegment[] distinct = Anchor.holds(all);
    if (distinct.length == 0) {
      return NO_HOLDS;
    }
    return Anchor.padded(distinct, distinct.length <= fewLength ? fewLength : Downcalls.MAX_HOLDS);
  }

  /** Makes the raw call of a run, and returns its result. */
  long run(long binding) {
    MemorySegment[] held = holds;
    if (held == null) {
      held = holds(FEW);
      holds = held;
    }
    if (held.length == 0) {
      return RawBinding.run(binding);
    }
    try {
      return held.length == FEW
          ? RawBinding.runHolding(binding, held[0], held[1], held[2], held[3])
          : RawBinding.runHoldingAll(binding, held);
    } catch (IllegalStateException closed) {
      requireOpen(inputs, "input");
      requireOpen(outputs, "output");
      throw closed;
    }
  }

  @SuppressWarnings("ReferenceEquality") // It only spares the same anchor some work.
  private void set(Map<String, Anchor> anchors, String name, Anchor anchor) {
    Anchor before = anchor.isNone() ? anchors.remove(name) : anchors.put(name, anchor);
    if (before != anchor && (anchor.closeable() || (before != null && before.closeable()))) {
      holds = null;
    }
  }

  private static void requireOpen(Map<String, Anchor> anchors, String role) {
    anchors.forEach(
        (name, anchor) -> {
          if (anchor.isClosed()) {
            throw new IllegalStateException(
                "%s '%s' wraps a segment whose arena is closed".formatted(role, name));
          }
        });
  }
}
