package dev.ortbind.internal;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs the tasks that complete futures, and with them users' dependent stages, which may block.
 *
 * <p>Each gets a virtual thread, so any number can wait at no cost in threads. But native calls and
 * long computations can occupy every carrier. Then the poller adds spare platform threads.
 */
public final class Callbacks {
  /** How long the oldest task may wait for a carrier before a spare thread is started. */
  static final long STALL_MILLISECONDS = 50;

  private static final String THREAD_NAME = "ortbind-callback";
  private static final ThreadFactory VIRTUAL =
      Thread.ofVirtual().name(THREAD_NAME).inheritInheritableThreadLocals(false).factory();
  private static final Semaphore SPARE_THREADS = new Semaphore(256);
  private static final BlockingQueue<Runnable> WAITING = new LinkedBlockingQueue<>();

  // Only the poller uses these.
  private static @Nullable Runnable oldest;
  private static long oldestSince;

  private Callbacks() {}

  /** For the poller. A task is repeated if it runs out of memory. */
  static void execute(Runnable task) {
    Thread thread = VIRTUAL.newThread(Callbacks::runOldest);
    WAITING.add(task);
    thread.start();
  }

  /** Runs a task that must not be lost, again and again while the heap is too full for it. */
  public static void persist(Runnable task) {
    for (boolean again = false; ; again = true) {
      try {
        if (again) {
          Daemon.pauseAfterFailure();
        }
        task.run();
        return;
      } catch (OutOfMemoryError retried) {
        // Whoever filled the heap gets the error too, and will let go or end the process.
      }
    }
  }

  /** Returns whether tasks are waiting. If so, the poller must call this again soon. */
  @SuppressWarnings("ReferenceEquality") // A task has no other equality.
  static boolean supervise() {
    Runnable first = WAITING.peek();
    long now = System.nanoTime();
    if (first == null || first != oldest) {
      oldest = first;
      oldestSince = now;
    } else if (now - oldestSince >= TimeUnit.MILLISECONDS.toNanos(STALL_MILLISECONDS)) {
      oldestSince = now;
      startSpareThread();
    }
    return first != null;
  }

  private static void runOldest() {
    Runnable task = WAITING.poll();
    if (task != null) {
      persist(task);
    }
  }

  private static void startSpareThread() {
    if (SPARE_THREADS.tryAcquire()) {
      try {
        Daemon.startThread(THREAD_NAME, Callbacks::runUntilIdle);
      } catch (RuntimeException | Error failure) {
        SPARE_THREADS.release();
        throw failure;
      }
    }
  }

  private static void runUntilIdle() {
    try {
      Runnable task;
      while ((task = WAITING.poll(1, TimeUnit.SECONDS)) != null) {
        persist(task);
      }
    } catch (InterruptedException byAStage) {
      // Another spare thread is started if one is still needed.
    } finally {
      SPARE_THREADS.release();
    }
  }
}
