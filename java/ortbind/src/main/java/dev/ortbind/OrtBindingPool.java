package dev.ortbind;

import dev.ortbind.OrtBindException.Code;
import dev.ortbind.internal.Abi;
import dev.ortbind.internal.Downcalls;
import dev.ortbind.internal.Errors;
import dev.ortbind.internal.Handle;
import dev.ortbind.internal.MemoryPressure;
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
  private static final Duration RETRY = Duration.ofMillis(1);

  private final IoBindingSession session;
  private final Handle handle;
  private final int size;

  // Callers queue here, not in the core, where a virtual thread would occupy its carrier.
  private final Semaphore free;

  private OrtBindingPool(IoBindingSession session, int size, Scratch.Call opener) {
    this.session = session;
    this.handle = new Handle(OrtBindingPool.class, RawPool::close);
    this.size = size;
    this.free = new Semaphore(size, /* fair= */ true);
    handle.open(opener);
  }

  /**
   * Makes bindings like a prototype as it is now: its options, time-out, outputs, and state at its
   * start. Each gets its own copy of every writable tensor that is bound, which {@link
   * OrtIoBinding#input} and {@link OrtIoBinding#output} reach. The prototype stays the caller's.
   */
  public static OrtBindingPool create(OrtIoBinding prototype, int size) {
    MemoryPressure.check();
    return prototype.exclusively(
        (binding, anchors) -> {
          MemorySegment[] holds = anchors.holds(Downcalls.MAX_HOLDS);
          return new OrtBindingPool(
              prototype.session(),
              size,
              scratch ->
                  holds.length == 0
                      ? RawPool.create(binding, size, scratch.out(0))
                      : RawPool.createHoldingAll(binding, size, scratch.out(0), holds));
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
    long start = System.nanoTime();
    long maxWait = TimeUnit.NANOSECONDS.convert(timeout);
    try {
      if (!free.tryAcquire(maxWait, TimeUnit.NANOSECONDS)) {
        throw timedOut(timeout);
      }
    } catch (InterruptedException interrupted) {
      throw interrupted();
    }
    try {
      var binding = new OrtIoBinding(session, free::release);
      binding.open(scratch -> lease(scratch, start, timeout));
      return binding;
    } catch (RuntimeException | Error failure) {
      free.release();
      throw failure;
    }
  }

  /** Fails the callers that wait. Bindings that are out go on working until they are closed. */
  @Override
  public void close() {
    try {
      handle.close();
    } finally {
      free.release(); // Each waiter finds the pool closed, and wakes the next.
    }
  }

  /** A binding that was closed during its run on another thread is only back when that run ends. */
  private long lease(Scratch scratch, long start, Duration timeout) {
    while (true) {
      long error = handle.after(RawPool.take(handle.get(), 0, scratch.out(0)));
      if (!Errors.discardIf(error, Abi.CODE_TIMED_OUT)) {
        return error;
      }
      if (System.nanoTime() - start >= TimeUnit.NANOSECONDS.convert(timeout)) {
        throw timedOut(timeout);
      }
      try {
        Thread.sleep(RETRY); // A wait inside the core could not be interrupted.
      } catch (InterruptedException interrupted) {
        throw interrupted();
      }
    }
  }

  private OrtBindException timedOut(Duration timeout) {
    return new OrtBindException(
        Code.TIMED_OUT,
        "all %d bindings of the pool were still in use after %d ms"
            .formatted(size, TimeUnit.MILLISECONDS.convert(timeout)));
  }

  private static OrtBindException interrupted() {
    Thread.currentThread().interrupt();
    return new OrtBindException(Code.CANCELLED, "interrupted while waiting for a binding");
  }
}
