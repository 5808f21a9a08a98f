package dev.ortbind.internal;

import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * A thread that repeats one step, whatever that throws. It ends when it is not needed, so that it
 * keeps no class loader alive, and starts again on demand.
 */
final class Daemon {
  /** How long a step should wait for work before it gives up. */
  static final long IDLE_MILLISECONDS = 5000;

  private static final long RETRY_NANOS = 10_000_000;

  /** A piece of work. One that throws is repeated, so it must remember how far it got. */
  @FunctionalInterface
  interface Step {
    /** Returns false if it waited and no work came. */
    boolean take() throws InterruptedException;
  }

  private final String name;
  private final Step step;
  private final BooleanSupplier isNeeded;
  private volatile boolean running;

  Daemon(String name, Step step, BooleanSupplier isNeeded) {
    this.name = name;
    this.step = step;
    this.isNeeded = isNeeded;
  }

  /** Starts a platform thread that inherits nothing, not even the context class loader. */
  static void startThread(String name, Runnable body) {
    Thread.ofPlatform().name(name).daemon().inheritInheritableThreadLocals(false).start(body);
  }

  /** Not a sleep, whose first call loads classes, for which a full heap has no room. */
  static void pauseAfterFailure() {
    LockSupport.parkNanos(RETRY_NANOS);
  }

  /** Call after making {@code isNeeded} true. */
  void ensureRunning() {
    if (!running) {
      start();
    }
  }

  private synchronized void start() {
    if (!running) {
      startThread(name, this::repeat);
      running = true;
    }
  }

  private synchronized boolean tryToEnd() {
    // First, so that whoever adds work from now on either is seen below or starts another thread.
    running = false;
    boolean needed = true;
    try {
      needed = isNeeded.getAsBoolean();
    } finally {
      running = needed;
    }
    return !needed;
  }

  private void repeat() {
    boolean failed = false;
    while (true) {
      try {
        // Not in the catch block, where even loading a class could run out of memory.
        if (failed) {
          failed = false;
          pauseAfterFailure();
        }
        if (!step.take() && tryToEnd()) {
          return;
        }
      } catch (Throwable thrown) {
        failed = true;
      }
    }
  }
}
