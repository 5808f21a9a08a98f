package dev.ortbind.internal;

import java.lang.System.Logger.Level;
import java.lang.ref.ReferenceQueue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Frees and reports the handles that were not closed.
 *
 * <p>A {@code Cleaner} takes one global lock to register and again to clean, which is a tenth of a
 * small model's run. Here a new tracker costs one atomic swap into a table, and closing it touches
 * nothing shared. Only one that is still open when its slot is needed moves to a concurrent set.
 */
public final class Leaks {
  static final ReferenceQueue<Handle> QUEUE = new ReferenceQueue<>();

  private static final int STRIPES = 64;
  private static final int STRIPE_BITS = 5;
  private static final long IDLE_MILLISECONDS = 5000;
  private static final AtomicReferenceArray<@Nullable Tracker> YOUNG =
      new AtomicReferenceArray<>(STRIPES << STRIPE_BITS);
  private static final Set<Tracker> TENURED = ConcurrentHashMap.newKeySet();
  private static final AtomicBoolean REAPING = new AtomicBoolean();

  private static volatile boolean tracing =
      Boolean.getBoolean("ortbind.traceLeaks")
          || Set.of("1", "true").contains(System.getenv().getOrDefault("ORTBIND_TRACE_LEAKS", ""));

  private Leaks() {}

  public static void setTracing(boolean on) {
    tracing = on;
  }

  static boolean isTracing() {
    return tracing;
  }

  static void watch(Tracker tracker) {
    int stripe = (int) Thread.currentThread().threadId() & (STRIPES - 1);
    int spread = (int) ((tracker.number * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - STRIPE_BITS));
    Tracker evicted = YOUNG.getAndSet((stripe << STRIPE_BITS) | spread, tracker);
    if (evicted != null && !evicted.isClosed()) {
      tenure(evicted);
    }
    if (!REAPING.get() && REAPING.compareAndSet(false, true)) {
      startReaper();
    }
  }

  static void forget(Tracker tracker) {
    TENURED.remove(tracker);
  }

  private static void tenure(Tracker tracker) {
    TENURED.add(tracker);
    tracker.tenured = true;
    if (tracker.isClosed()) {
      forget(tracker);
    }
  }

  private static void startReaper() {
    Thread reaper =
        Thread.ofPlatform()
            .name("ortbind-reaper")
            .daemon()
            .inheritInheritableThreadLocals(false)
            .unstarted(Leaks::reapWhileNeeded);
    reaper.setContextClassLoader(null);
    reaper.start();
  }

  // The thread ends when nothing is open, so that it keeps no class loader alive.
  private static void reapWhileNeeded() {
    while (true) {
      try {
        if (QUEUE.remove(IDLE_MILLISECONDS) instanceof Tracker tracker) {
          reap(tracker);
        } else if (!anyOpen()) {
          REAPING.set(false);
          if (!anyOpen() || !REAPING.compareAndSet(false, true)) {
            return;
          }
        }
      } catch (InterruptedException | RuntimeException ignored) {
        // Neither an interrupt nor a broken logger may end the freeing of other handles.
      }
    }
  }

  private static boolean anyOpen() {
    for (int i = 0; i < YOUNG.length(); i++) {
      Tracker tracker = YOUNG.get(i);
      if (tracker != null && !tracker.isClosed()) {
        return true;
      }
    }
    return !TENURED.isEmpty();
  }

  private static void reap(Tracker tracker) {
    if (tracker.isClosed()) {
      return;
    }
    try {
      if (!tracker.isSilent()) {
        String hint = tracker.origin == null ? "; -Dortbind.traceLeaks=true shows its origin" : "";
        String message = "Freed an " + tracker.ownerName() + " that was never closed" + hint;
        System.getLogger("dev.ortbind").log(Level.WARNING, message, tracker.origin);
      }
    } finally {
      tracker.close();
    }
  }
}
