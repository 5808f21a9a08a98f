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

  final long number;
  final @Nullable Throwable origin;
  private final Class<?> owner;
  private volatile @Nullable LongUnaryOperator closer; // null once closed
  private boolean silent;

  /** Whether {@link Leaks} has moved this to its set of long-lived trackers. */
  volatile boolean tenured;

  Tracker(Handle handle, long number, Class<?> owner, LongUnaryOperator closer) {
    super(handle, Leaks.QUEUE);
    this.number = number;
    this.owner = owner;
    this.origin = Leaks.isTracing() ? new Throwable("made here") : null;
    CLOSER.set(this, closer); // Leaks.watch publishes it, which saves a fence here.
  }

  String ownerName() {
    return owner.getSimpleName();
  }

  boolean isClosed() {
    return closer == null;
  }

  void silence() {
    silent = true;
  }

  boolean isSilent() {
    return silent;
  }

  void close() {
    var action = (LongUnaryOperator) CLOSER.getAndSet(this, (LongUnaryOperator) null);
    if (action != null) {
      if (tenured) {
        Leaks.forget(this);
      }
      Errors.check(action.applyAsLong(number));
    }
  }
}
