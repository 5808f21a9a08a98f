package dev.ortbind.internal;

import java.lang.System.Logger.Level;
import java.lang.ref.ReferenceQueue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Frees and reports the handles that were not closed.
 *
 * <p>A {@code Cleaner} takes one global lock to register and again to clean, which is a tenth of a
 * small model's run. Here a new tracker costs one atomic step in a table, and closing it touches
 * nothing shared. Only one that is still open when its slot is needed moves to a concurrent set.
 */
public final class Leaks {
  static final ReferenceQueue<Handle> QUEUE = new ReferenceQueue<>();

  private static final int STRIPES = 64;
  private static final int STRIPE_BITS = 5;
  private static final long STUCK_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final AtomicReferenceArray<@Nullable Tracker> YOUNG =
      new AtomicReferenceArray<>(STRIPES << STRIPE_BITS);
  private static final Set<Tracker> TENURED = ConcurrentHashMap.newKeySet();
  private static final AtomicLong REAPED = new AtomicLong();
  private static final Daemon REAPER =
      new Daemon("ortbind-reaper", Leaks::reapNext, () -> anyOpen(unused -> true));

  /** What the reaper has taken from the queue. It stays here until it is freed. */
  private static volatile @Nullable Tracker inHand;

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
    int slot = (stripe << STRIPE_BITS) | ThreadLocalRandom.current().nextInt(1 << STRIPE_BITS);
    Tracker evicted;
    do {
      // In this order, so that running out of memory cannot drop the older tracker.
      evicted = YOUNG.get(slot);
      if (evicted != null && !evicted.isClosed()) {
        tenure(evicted);
      }
    } while (!YOUNG.compareAndSet(slot, evicted, tracker));
    REAPER.ensureRunning();
  }

  static void forget(Tracker tracker) {
    TENURED.remove(tracker);
  }

  /** Counts the handles that the reaper has freed. */
  static long reapedCount() {
    return REAPED.get();
  }

  /**
   * Waits until all that the collector has found is freed. It gives up on a reaper that is stuck,
   * as it is while it closes a binding whose run goes on.
   */
  static void awaitReaper() {
    long reaped = reapedCount();
    long lastProgress = System.nanoTime();
    while (anyOpen(tracker -> tracker.refersTo(null)) || inHand != null) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
      if (reapedCount() != reaped) {
        reaped = reapedCount();
        lastProgress = System.nanoTime();
      } else if (System.nanoTime() - lastProgress > STUCK_NANOS) {
        return;
      }
    }
  }

  private static void tenure(Tracker tracker) {
    tracker.tenured = true;
    TENURED.add(tracker);
    if (tracker.isClosed()) {
      forget(tracker);
    }
  }

  private static boolean anyOpen(Predicate<Tracker> condition) {
    Predicate<Tracker> wanted = tracker -> !tracker.isClosed() && condition.test(tracker);
    for (int i = 0; i < YOUNG.length(); i++) {
      Tracker tracker = YOUNG.get(i);
      if (tracker != null && wanted.test(tracker)) {
        return true;
      }
    }
    return TENURED.stream().anyMatch(wanted);
  }

  private static boolean reapNext() throws InterruptedException {
    Tracker tracker = inHand;
    if (tracker == null) {
      tracker = (Tracker) QUEUE.remove(Daemon.IDLE_MILLISECONDS);
      if (tracker == null) {
        return false;
      }
      inHand = tracker;
    }
    boolean leaked = !tracker.isClosed() && tracker.number != 0;
    if (leaked && !tracker.silent) {
      report(tracker);
    }
    tracker.reap();
    if (leaked) {
      REAPED.incrementAndGet();
    }
    inHand = null;
    return true;
  }

  private static void report(Tracker tracker) {
    try {
      String hint = tracker.origin == null ? "; -Dortbind.traceLeaks=true shows its origin" : "";
      String message = "Freed an " + tracker.owner.getSimpleName() + " that was never closed";
      System.getLogger("dev.ortbind").log(Level.WARNING, message + hint, tracker.origin);
    } catch (RuntimeException | Error ignored) {
      // Neither a broken logger nor a full heap may keep the handle from being freed.
    }
  }
}
