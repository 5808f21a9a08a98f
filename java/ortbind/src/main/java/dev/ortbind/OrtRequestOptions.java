package dev.ortbind;

import dev.ortbind.internal.Errors;
import dev.ortbind.internal.Options;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * How one request waits in the queue of a batcher or a generator.
 *
 * <p>Any number of threads may use one of these, once it is no longer being changed.
 */
public final class OrtRequestOptions {
  /** Never changed. */
  static final OrtRequestOptions DEFAULTS = new OrtRequestOptions();

  /** All but the wait for room, which is {@link Admission}'s. */
  final Options options = new Options();

  long waitForRoomNanos;

  /** Starts from the defaults: priority 0, no time-out, and no waiting for room. */
  public OrtRequestOptions() {}

  /** Lets the request overtake those of lower priority, though never so often that they starve. */
  public OrtRequestOptions priority(int priority) {
    options.set("priority", priority);
    return this;
  }

  /**
   * Fails the request with {@code TIMED_OUT} unless it has ended this long after it was accepted.
   * Zero is no time-out.
   */
  public OrtRequestOptions timeout(Duration timeout) {
    options.set("timeout_us", Math.ceilDiv(nanos(timeout, "a time-out"), 1000));
    return this;
  }

  /** Has the caller wait while the queue is full, instead of getting {@code QUEUE_FULL}. */
  public OrtRequestOptions waitForRoom() {
    waitForRoomNanos = Long.MAX_VALUE;
    return this;
  }

  /** Like {@link #waitForRoom()}, with {@code QUEUE_FULL} after this long. */
  public OrtRequestOptions waitForRoom(Duration limit) {
    waitForRoomNanos = nanos(limit, "the wait for room");
    return this;
  }

  static long nanos(Duration time, String what) {
    if (time.isNegative()) {
      throw Errors.invalid(what + " cannot be negative, got " + time);
    }
    return TimeUnit.NANOSECONDS.convert(time);
  }
}
