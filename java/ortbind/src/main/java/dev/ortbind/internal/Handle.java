package dev.ortbind.internal;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.lang.ref.Reference;
import java.util.List;
import java.util.function.LongUnaryOperator;

/**
 * One handle of the core's, closed by its owner or after it becomes unreachable.
 *
 * <p>It is made blank, before the call that gives it its number. Nothing is allocated between that
 * call and the handle's taking over, so an {@code OutOfMemoryError} cannot lose it.
 *
 * <p>A raw call sees only a number, so it must be followed by {@link #check}, {@link #after} or
 * {@link #keepAlive}: otherwise the handle of a temporary could be reaped on the way into the call.
 */
public final class Handle {
  /** A raw call on a handle, with one out parameter. */
  @FunctionalInterface
  public interface Getter {
    long call(long handle, MemorySegment out);
  }

  private final Tracker tracker;
  private boolean lent;

  /**
   * Makes a blank handle.
   *
   * @param owner the class that users know it by
   * @param closer the raw call that closes it, which must not refer to the owner. It is repeated if
   *     an {@code Error} cuts it short, and not made for a handle that is still blank.
   */
  public Handle(Class<?> owner, LongUnaryOperator closer) {
    this.tracker = new Tracker(this, owner, closer);
    Leaks.watch(tracker);
  }

  /** Takes over a number. To be called once, before this is shared. */
  public void adopt(long number) {
    tracker.number = number;
    VarHandle.storeStoreFence(); // As for a final field.
    keepAlive();
  }

  /**
   * Takes over what a raw call leaves in out parameter 0, or closes this and throws. If the core is
   * out of memory, the call is made once more, after forgotten handles have been freed.
   */
  public void open(Scratch.Call opener) {
    open(opener, /* mayRetry= */ true);
  }

  /** Like {@link #open(Scratch.Call)}, for a call that must not be repeated. */
  public void openOnce(Scratch.Call opener) {
    open(opener, /* mayRetry= */ false);
  }

  /** The number for a raw call. */
  public long get() {
    if (tracker.isClosed()) {
      throw new IllegalStateException("this " + tracker.owner.getSimpleName() + " is closed");
    }
    return tracker.number;
  }

  /** The number for a raw call that may race with closing, and takes the core's error for that. */
  public long getEvenIfClosed() {
    return tracker.number;
  }

  /** For a handle whose kind only the core could tell. */
  public void setOwner(Class<?> owner) {
    tracker.owner = owner;
  }

  public boolean isClosed() {
    return tracker.isClosed();
  }

  /** Checks the result of a raw call that was given this handle. */
  public void check(long error) {
    keepAlive();
    Errors.check(error);
  }

  /** Passes on the result of a raw call that was given this handle. */
  public long after(long error) {
    keepAlive();
    return error;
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
    tracker.silent = true;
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

  /** Makes this blank again, once someone else has taken over its number. */
  public void disown() {
    adopt(0);
  }

  private void open(Scratch.Call opener, boolean mayRetry) {
    try (Scratch scratch = Scratch.take()) {
      if (mayRetry) {
        MemoryPressure.callWithRetry(opener, scratch);
      } else {
        Errors.check(opener.call(scratch));
      }
      adopt(scratch.getLong(0));
    } catch (RuntimeException | Error failure) {
      release();
      throw failure;
    }
  }
}
