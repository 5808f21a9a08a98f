package dev.ortbind;

import dev.ortbind.internal.Handle;
import org.jspecify.annotations.Nullable;

/**
 * Begins events for JDK Flight Recorder. An event is null unless a recording wants it.
 *
 * <p>The classes of the events are never loaded in a Java runtime that has no {@code jdk.jfr}. Each
 * keeps one instance only to ask it {@code isEnabled()}, so that asking allocates nothing even
 * before the JIT has compiled the caller. With no recording, that method is {@code return false}.
 */
final class FlightEvents {
  private static final boolean HAS_RECORDER = hasRecorder();

  private FlightEvents() {}

  /** Initialises the classes now. One that failed to, on a full heap, could never be used again. */
  static void prepare() {
    if (HAS_RECORDER) {
      RunEvent.isWanted();
      CopyEvent.isWanted();
      BatchEvent.isWanted();
    }
  }

  /** {@code binding} is null for a run that has none. */
  static @Nullable RunEvent run(IoBindingSession session, @Nullable Handle binding) {
    return HAS_RECORDER && RunEvent.isWanted() ? RunEvent.start(session, binding) : null;
  }

  static @Nullable CopyEvent copy() {
    return HAS_RECORDER && CopyEvent.isWanted() ? CopyEvent.start() : null;
  }

  static boolean wantsBatches() {
    return HAS_RECORDER && BatchEvent.isWanted();
  }

  private static boolean hasRecorder() {
    try {
      return FlightEvents.class.getModule().canRead(Class.forName("jdk.jfr.Event").getModule());
    } catch (ClassNotFoundException absent) {
      return false;
    }
  }
}
