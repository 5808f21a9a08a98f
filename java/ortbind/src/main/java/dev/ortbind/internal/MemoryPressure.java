package dev.ortbind.internal;

import java.util.concurrent.locks.ReentrantLock;

/**
 * Prompts a garbage collection when native memory grows or runs out, as direct buffers do. The
 * collector sees only the few bytes of a tensor's Java object, so with an idle heap it would never
 * find the ones that were not closed.
 */
public final class MemoryPressure {
  private static final long MIN_GROWTH_BYTES = 256L << 20;
  private static final long CHECK_INTERVAL_NANOS = 1_000_000;

  // After a burst of so many, collections that free nothing take a twentieth of the time at most.
  private static final int FUTILE_BURST = 4;
  private static final int FUTILE_SPACING = 20;

  private static final ReentrantLock LOCK = new ReentrantLock();
  private static volatile long nextCheck = System.nanoTime();
  private static volatile long threshold = MIN_GROWTH_BYTES;
  private static long noFutileCollectionUntil = System.nanoTime();

  private MemoryPressure() {}

  /** Call before handing out native memory. It mostly costs one reading of the clock. */
  public static void check() {
    if (System.nanoTime() - nextCheck >= 0) {
      checkNow();
    }
  }

  /** Makes a raw call that allocates, and checks its result. Out of memory, it tries once more. */
  public static void callWithRetry(Scratch.Call call, Scratch scratch) {
    long error = call.call(scratch);
    if (Errors.discardIf(error, Abi.CODE_OUT_OF_MEMORY)) {
      relieve();
      error = call.call(scratch);
    }
    if (error != 0) {
      throw Errors.toException(error);
    }
  }

  /** Call when the core has run out of memory. Returns once what was forgotten has been freed. */
  static void relieve() {
    LOCK.lock();
    try {
      long start = System.nanoTime();
      if (start - noFutileCollectionUntil >= 0 && !collect()) {
        long end = System.nanoTime();
        long spacing = FUTILE_SPACING * (end - start);
        long credit = Math.min(end - noFutileCollectionUntil, FUTILE_BURST * spacing);
        noFutileCollectionUntil = end - credit + spacing;
      }
    } finally {
      LOCK.unlock();
    }
  }

  private static void checkNow() {
    if (liveBytes() > threshold) {
      // Other threads queue here too, so that they cannot allocate faster than the reaper frees.
      LOCK.lock();
      try {
        if (liveBytes() > threshold) {
          collect();
        }
      } finally {
        LOCK.unlock();
      }
    }
    nextCheck = System.nanoTime() + CHECK_INTERVAL_NANOS;
  }

  /** Returns whether any handle was freed. */
  private static boolean collect() {
    long reaped = Leaks.reapedCount();
    System.gc();
    Leaks.awaitReaper();
    // The next one is due after growth in proportion to what is really held, and to the heap, which
    // is what a collection costs. Only a collection lowers the threshold: otherwise a program that
    // fills and closes a large working set would collect each time.
    long held = liveBytes();
    long heap = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    threshold = held + Math.max(MIN_GROWTH_BYTES, Math.max(held / 2, heap));
    return Leaks.reapedCount() != reaped;
  }

  private static long liveBytes() {
    return Scratch.fetch(out -> RawRuntime.getCounter(Abi.COUNTER_LIVE_BYTES, out));
  }
}
