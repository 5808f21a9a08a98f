package dev.ortbind.spring;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** The calls that a model is serving, which get time to end before it closes. */
final class OpenCalls {
  /** What Spring gives each phase of its own shutdown. */
  private static final Duration GRACE = Duration.ofSeconds(30);

  private final Semaphore room = new Semaphore(Integer.MAX_VALUE);
  private volatile boolean closing;

  <T> T during(Supplier<T> call) {
    enter();
    try {
      return call.get();
    } finally {
      leave();
    }
  }

  void enter() {
    if (closing || !room.tryAcquire()) {
      throw new IllegalStateException("the model is closed");
    }
  }

  void leave() {
    room.release();
  }

  /** Refuses new calls, and waits for the others. */
  synchronized void drain() {
    if (closing) {
      return;
    }
    closing = true;
    try {
      if (!room.tryAcquire(Integer.MAX_VALUE, GRACE.toSeconds(), TimeUnit.SECONDS)) {
        System.getLogger("dev.ortbind.spring")
            .log(System.Logger.Level.WARNING, "Cancelling the calls that are still running");
      }
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
    }
  }
}
