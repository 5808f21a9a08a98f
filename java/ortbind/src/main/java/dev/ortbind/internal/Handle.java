package dev.ortbind.internal;

import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.List;
import java.util.function.LongUnaryOperator;

/**
 * One handle of the core's, closed by its owner or after it becomes unreachable.
 *
 * <p>A raw call sees only a number, so it must be followed by {@link #check} or {@link #keepAlive}:
 * otherwise the handle of a temporary could be reaped on the way into the call.
 */
public final class Handle {
  /** A raw call on a handle, with one out parameter. */
  @FunctionalInterface
  public interface Getter {
    long call(long handle, MemorySegment out);
  }

  private final long number;
  private final Tracker tracker;
  private boolean lent;

  /**
   * Takes over a number.
   *
   * @param owner the class that users know it by
   * @param closer the raw call that closes it, which must not refer to the owner
   */
  public Handle(long number, Class<?> owner, LongUnaryOperator closer) {
    this.number = number;
    this.tracker = new Tracker(this, number, owner, closer);
    Leaks.watch(tracker);
  }

  /** The number for a raw call. */
  public long get() {
    if (tracker.isClosed()) {
      throw new IllegalStateException("this " + tracker.ownerName() + " is closed");
    }
    return number;
  }

  public boolean isClosed() {
    return tracker.isClosed();
  }

  /** Checks the result of a raw call that was given this handle. */
  public void check(long error) {
    keepAlive();
    Errors.check(error);
  }

  public void keepAlive() {
    Reference.reachabilityFence(this);
  }

  public long fetch(Getter getter) {
    try (Scratch scratch = Scratch.take()) {
      check(getter.call(get(), scratch.out(0)));
      return scratch.getLong(0);
    }
  }

  public MemorySegment fetchPointer(Getter getter) {
    return MemorySegment.ofAddress(fetch(getter));
  }

  public List<String> fetchTexts(Getter getter) {
    return List.of(Texts.consume(fetch(getter)));
  }

  /** From now on only {@link #release} closes it. To be called before it is shared. */
  public void lend() {
    lent = true;
  }

  /** Leaves the report of a leak to the lender. */
  public void silence() {
    tracker.silence();
  }

  public void close() {
    if (!lent) {
      release();
    }
  }

  public void release() {
    tracker.close();
    keepAlive();
  }
}
