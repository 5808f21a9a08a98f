package dev.ortbind.internal;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.PhantomReference;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** What is needed to close a handle once the handle itself is gone. */
final class Tracker extends PhantomReference<Handle> {
  private static final VarHandle CLOSER;

  static {
    try {
      CLOSER =
          MethodHandles.lookup().findVarHandle(Tracker.class, "closer", LongUnaryOperator.class);
    } catch (ReflectiveOperationException impossible) {
      throw new LinkageError(impossible.getMessage(), impossible);
    }
  }

  final @Nullable Throwable origin;

  /** 0 while the handle is blank. */
  long number;

  /** The class that users know the handle by. */
  Class<?> owner;

  /** Whether a leak goes unreported. */
  boolean silent;

  /** Whether {@link Leaks} has moved this to its set of long-lived trackers. */
  volatile boolean tenured;

  private volatile @Nullable LongUnaryOperator closer; // null once closed
  private volatile @Nullable LongUnaryOperator unfinished; // a closer that an Error cut short

  Tracker(Handle handle, Class<?> owner, LongUnaryOperator closer) {
    super(handle, Leaks.QUEUE);
    this.owner = owner;
    this.origin = Leaks.isTracing() ? new Throwable("made here") : null;
    CLOSER.set(this, closer); // Leaks.watch publishes it, which saves a fence here.
  }

  boolean isClosed() {
    return closer == null;
  }

  /** If the JVM fails on the way into the core, the reaper finishes the job. */
  void close() {
    var action = (LongUnaryOperator) CLOSER.getAndSet(this, (LongUnaryOperator) null);
    if (action != null) {
      free(action);
    }
  }

  /** Closes it, or finishes an earlier attempt. Only the reaper may call this. */
  void reap() {
    close();
    LongUnaryOperator action = unfinished;
    if (action != null) {
      unfinished = null;
      free(action);
    }
  }

  private void free(LongUnaryOperator action) {
    long error;
    try {
      error = number == 0 ? 0 : action.applyAsLong(number);
    } catch (VirtualMachineError cutShort) {
      unfinished = action;
      enqueue();
      throw cutShort;
    } finally {
      if (tenured) {
        Leaks.forget(this);
      }
    }
    Errors.check(error);
  }
}
