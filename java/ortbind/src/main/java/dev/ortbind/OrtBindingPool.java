package dev.ortbind;

import dev.ortbind.OrtBindException.Code;
import dev.ortbind.internal.Downcalls;
import dev.ortbind.internal.Handle;
import dev.ortbind.internal.RawPool;
import dev.ortbind.internal.Scratch;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * A fixed number of ready bindings over one session, for a server's threads to share.
 *
 * <p>Nothing of one caller's inputs, results or state reaches the next.
 *
 * {@snippet :
 * try (OrtIoBinding binding = pool.take(Duration.ofSeconds(1))) {
 *   binding.bindInput("x", request);
 *   binding.run();
 *   return binding.output("y");
 * }
 * }
 */
public final class OrtBindingPool implements AutoCloseable {
  private final IoBindingSession session;
  private final Handle handle;
  private final int size;

  // Callers queue here, not in the core, where a virtual thread would occupy its carrier.
  private final Semaphore free;

  private OrtBindingPool(IoBindingSession session, long number, int size) {
    this.session = session;
    this.handle = new Handle(number, OrtBindingPool.class, RawPool::close);
    this.size = size;
    this.free = new Semaphore(size, /* fair= */ true);
  }

  /**
   * Makes bindings like a prototype as it is now: its options, time-out, outputs, and state at its
   * start. Each gets its own copy of every writable tensor that is bound, which {@link
   * OrtIoBinding#input} and {@link OrtIoBinding#output} reach. The prototype stays the caller's.
   */
  public static OrtBindingPool create(OrtIoBinding prototype, int size) {
    return prototype.exclusively(
        (binding, anchors) -> {
          MemorySegment[] holds = anchors.holds(Downcalls.MAX_HOLDS);
          long number =
              Scratch.fetch(
                  out ->
                      holds.length == 0
                          ? RawPool.create(binding, size, out)
                          : RawPool.createHoldingAll(binding, size, out, holds));
          return new OrtBindingPool(prototype.session(), number, size);
        });
  }

  /** Returns how many bindings there are. */
  public int size() {
    return size;
  }

  /** Like {@link #take(Duration)}, waiting for as long as it takes. */
  public OrtIoBinding take() {
    return take(Duration.ofNanos(Long.MAX_VALUE));
  }

  /**
   * Takes a binding; closing it gives it back. Callers are served in order, and a virtual thread
   * frees its carrier while it waits.
   *
   * @throws OrtBindException {@code TIMED_OUT} if none came free, or {@code CANCELLED} if the
   *     thread was interrupted, which it then still is
   */
  public OrtIoBinding take(Duration timeout) {
    session.checkOwner();
    handle.get();
    acquire(timeout);
    try {
      // One that was closed during its run on another thread is only back when that run ends.
      long patience = Math.clamp(TimeUnit.MICROSECONDS.convert(timeout), 0, 1L << 50);
      long number = handle.fetch((pool, out) -> RawPool.take(pool, patience, out));
      return new OrtIoBinding(session, number, free::release);
    } catch (RuntimeException failure) {
      free.release();
      throw failure;
    }
  }

  /** Fails the callers that wait. Bindings that are out go on working until they are closed. */
  @Override
  public void close() {
    handle.close();
    free.release(); // Each waiter finds the pool closed, and wakes the next.
  }

  private void acquire(Duration timeout) {
    try {
      if (!free.tryAcquire(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS)) {
        throw new OrtBindException(
            Code.TIMED_OUT,
            "all %d bindings of the pool were still in use after %d ms"
                .formatted(size, TimeUnit.MILLISECONDS.convert(timeout)));
      }
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new OrtBindException(Code.CANCELLED, "interrupted while waiting for a binding");
    }
  }
}
