package dev.ortbind;

import dev.ortbind.internal.Abi;
import dev.ortbind.internal.CompletionQueue;
import dev.ortbind.internal.Errors;
import dev.ortbind.internal.Handle;
import dev.ortbind.internal.RawBinding;
import dev.ortbind.internal.RawCompletion;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * One run that was started, and its completion in the core.
 *
 * <p>It <em>ends</em> in the core, which the completion queue reports, so waiting only parks. Then
 * it is <em>collected</em>, which makes its binding usable again. A failure is
 * <em>acknowledged</em> only when the user has waited for it: until then, runs that read its
 * outputs fail too.
 *
 * <p>Its lock is a monitor. Unlocking a {@code ReentrantLock} for which a callback's virtual thread
 * waits must allocate, and on a full heap the JDK retries that for ever.
 */
final class StartedRun {
  private final Handle completion = new Handle(StartedRun.class, RawCompletion::close);
  private final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();
  private final @Nullable Runnable callback;

  // While the queue holds this run, that keeps the binding from being reaped as forgotten.
  // Null once there is nothing left to collect or to acknowledge.
  private volatile @Nullable OrtIoBinding binding;

  private @Nullable RunEvent event;
  private boolean listening;
  private @Nullable Throwable failure;
  private volatile boolean collected;

  /**
   * Allocates all that a run needs before there is one to lose.
   *
   * @param callback what to run at the end, once {@link #listen} has been called
   */
  StartedRun(OrtIoBinding binding, @Nullable Runnable callback) {
    this.binding = binding;
    this.callback = callback;
    completion.silence(); // It is the binding that was forgotten.
  }

  void submit(long bindingNumber, @Nullable RunEvent event) {
    this.event = event;
    completion.openOnce(scratch -> RawBinding.submit(bindingNumber, scratch.out(0)));
  }

  boolean hasCallback() {
    return callback != null;
  }

  boolean isCollected() {
    return collected;
  }

  /** Asks the queue to report the end. A run that nobody waits for needs no such thing. */
  synchronized void listen() {
    if (!listening && !collected) {
      CompletionQueue.listen(completion, () -> ended.complete(null), callback);
      listening = true;
    }
  }

  /** Asks the run to stop, and does not wait. It never affects a later run. */
  void cancel() {
    long error = RawCompletion.cancel(completion.getEvenIfClosed());
    if (!Errors.discardIf(error, Abi.CODE_CLOSED)) {
      completion.check(error);
    }
  }

  void awaitEnd() throws InterruptedException {
    listen();
    try {
      ended.get();
    } catch (ExecutionException impossible) {
      throw new AssertionError(impossible);
    }
  }

  void awaitEndUninterruptibly() {
    listen();
    ended.join();
  }

  /** Returns the run's failure, or null. Before the end, it waits inside the core. */
  synchronized @Nullable Throwable collect() {
    if (!collected) {
      long error = RawCompletion.await(completion.get());
      try {
        Errors.check(error);
      } catch (RuntimeException | Error thrown) {
        failure = thrown;
      }
      close();
    }
    return failure;
  }

  /** Call once it is collected, when its outcome has reached the user. */
  void acknowledge() {
    OrtIoBinding owner = binding;
    if (owner != null) {
      owner.acknowledge(this);
      binding = null;
    }
  }

  /** Stops and collects a run that cannot be listened for. */
  void abandon() {
    try {
      cancel();
    } finally {
      collect();
    }
  }

  private void close() {
    try {
      completion.close();
      if (event != null) {
        event.finish(failure == null);
      }
    } finally {
      if (failure == null) {
        binding = null;
      }
      event = null;
      collected = true;
      ended.complete(null);
    }
  }
}
