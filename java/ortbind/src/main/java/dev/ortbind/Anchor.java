package dev.ortbind;

import dev.ortbind.OrtBindException.Code;
import dev.ortbind.internal.Abi;
import dev.ortbind.internal.Downcalls;
import dev.ortbind.internal.Errors;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/**
 * What Java must hold while the core uses a value's memory.
 *
 * <p>FFM protects a segment only while it is an argument of a downcall. So every raw call that
 * touches the elements of a wrapped tensor also takes its segment, as a trailing "hold".
 *
 * @param segment the wrapped memory, or NULL
 * @param closeable whether an arena can be closed under it, rather than just collected
 * @param hasDeleter whether dropping the value runs foreign code, which no critical call may do
 */
record Anchor(MemorySegment segment, boolean closeable, boolean hasDeleter) {
  static final Anchor NONE = new Anchor(MemorySegment.NULL, false, false);
  static final Anchor DLPACK = new Anchor(MemorySegment.NULL, false, true);

  /** FFM cannot be asked whether a scope can be closed, but each kind has a class of its own. */
  private static final class Scopes {
    static final Set<Class<?>> NEVER_CLOSED = neverClosed();

    private static Set<Class<?>> neverClosed() {
      var kinds = new HashSet<Class<?>>();
      kinds.add(Arena.global().scope().getClass());
      kinds.add(Arena.ofAuto().scope().getClass());
      kinds.add(MemorySegment.ofBuffer(ByteBuffer.allocateDirect(1)).scope().getClass());
      // Should a JDK use one class for several kinds, we refuse too much rather than too little.
      try (Arena confined = Arena.ofConfined();
          Arena shared = Arena.ofShared()) {
        kinds.remove(confined.scope().getClass());
        kinds.remove(shared.scope().getClass());
      }
      return Set.copyOf(kinds);
    }
  }

  static Anchor of(MemorySegment segment) {
    if (!segment.isNative()) {
      throw Errors.invalid(
          "cannot wrap heap memory, which moves: copy it with OrtDeviceTensor.of, or use an Arena");
    }
    if (!segment.scope().isAlive()) {
      throw new IllegalStateException("cannot wrap a segment whose arena is closed");
    }
    return new Anchor(segment, !Scopes.NEVER_CLOSED.contains(segment.scope().getClass()), false);
  }

  /** The argument for a raw call that holds many, or an empty array if none needs holding. */
  static MemorySegment[] holds(Collection<Anchor> anchors) {
    var scopes = new HashSet<MemorySegment.Scope>();
    MemorySegment[] holds =
        anchors.stream()
            .filter(anchor -> anchor.closeable && scopes.add(anchor.segment.scope()))
            .map(Anchor::segment)
            .toArray(MemorySegment[]::new);
    if (holds.length > Downcalls.MAX_HOLDS) {
      throw new OrtBindException(
          Code.UNSUPPORTED,
          "one call can use wrapped memory of %d arenas, not %d: allocate from fewer"
              .formatted(Downcalls.MAX_HOLDS, holds.length));
    }
    return holds;
  }

  static MemorySegment[] padded(MemorySegment[] holds, int length) {
    MemorySegment[] padded = Arrays.copyOf(holds, length);
    Arrays.fill(padded, holds.length, length, MemorySegment.NULL);
    return padded;
  }

  Anchor withDeleter() {
    return new Anchor(segment, closeable, /* hasDeleter= */ true);
  }

  int flags() {
    return (segment.isReadOnly() ? Abi.FLAG_READ_ONLY : 0) | (closeable ? Abi.FLAG_CALL_SCOPED : 0);
  }

  /** Whether the garbage collector frees the memory once nothing refers to the segment. */
  boolean isCollected() {
    // On JDK 21, NULL has a scope of its own.
    return !closeable && segment.address() != 0 && !segment.scope().equals(Arena.global().scope());
  }

  @SuppressWarnings("ReferenceEquality") // NONE is a marker.
  boolean isNone() {
    return this == NONE;
  }

  boolean isClosed() {
    return closeable && !segment.scope().isAlive();
  }

  /** The hold for a raw call. */
  MemorySegment hold() {
    if (isClosed()) {
      throw new IllegalStateException("this tensor wraps a segment whose arena is closed");
    }
    return segment;
  }
}
