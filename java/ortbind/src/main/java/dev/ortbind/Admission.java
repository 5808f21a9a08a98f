package dev.ortbind;

import dev.ortbind.OrtBindException.Code;
import dev.ortbind.internal.Abi;
import dev.ortbind.internal.Errors;
import dev.ortbind.internal.Options;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.ToLongFunction;

/**
 * Where callers wait for room in the queue of one batcher or generator.
 *
 * <p>A wait inside the core cannot be interrupted, and occupies a virtual thread's carrier. So
 * callers line up here, and only the first asks the core, in short slices.
 */
final class Admission {
  private static final long SLICE_MICROS = 10_000;
  private static final long VIRTUAL_PAUSE_MILLIS = 1;

  private final ReentrantLock line = new ReentrantLock(/* fair= */ true);

  /**
   * Makes a raw call that queues a request, as often as it takes, and returns its last result.
   *
   * @param options the call's options, those of {@code request} among them; they are not changed
   * @param submit must return once the request is queued, since it may hold up the line
   */
  long admit(OrtRequestOptions request, Options options, ToLongFunction<Options> submit) {
    long maxWait = request.waitForRoomNanos;
    if (maxWait == 0) {
      return submit.applyAsLong(options);
    }
    long start = System.nanoTime();
    if (!line.isLocked()) {
      long error = submit.applyAsLong(slice(options, 0));
      if (!Errors.discardIf(error, Abi.CODE_QUEUE_FULL)) {
        return error;
      }
    }
    try {
      if (!line.tryLock(maxWait, TimeUnit.NANOSECONDS)) {
        return submit.applyAsLong(options);
      }
      try {
        return waitAtFront(options, submit, start, maxWait);
      } finally {
        line.unlock();
      }
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new OrtBindException(Code.CANCELLED, "interrupted while waiting for room in the queue");
    }
  }

  private static long waitAtFront(
      Options options, ToLongFunction<Options> submit, long start, long maxWait)
      throws InterruptedException {
    boolean mayBlock = !Thread.currentThread().isVirtual();
    for (long left; (left = maxWait - (System.nanoTime() - start)) > 0; ) {
      long micros = mayBlock ? Math.min(Math.ceilDiv(left, 1000), SLICE_MICROS) : 0;
      long error = submit.applyAsLong(slice(options, micros));
      if (!Errors.discardIf(error, Abi.CODE_QUEUE_FULL)) {
        return error;
      }
      Thread.sleep(mayBlock ? 0 : VIRTUAL_PAUSE_MILLIS); // Either throws after an interrupt.
    }
    return submit.applyAsLong(options);
  }

  private static Options slice(Options options, long micros) {
    Options slice = options.copy();
    slice.set("wait_for_room_us", micros);
    slice.set("will_retry", true);
    return slice;
  }
}
