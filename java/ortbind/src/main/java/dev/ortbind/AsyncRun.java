package dev.ortbind;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A started run as a future.
 *
 * <p>The core has no callbacks, so a platform thread of ours waits in it, and the caller only
 * parks.
 */
final class AsyncRun extends CompletableFuture<Void> {
  // Threads are made as needed and end when idle. Past this many runs, completions queue.
  private static final int MAX_WAITERS = 256;
  private static final Executor WAITERS =
      new ForkJoinPool(MAX_WAITERS, AsyncRun::newWaiter, null, /* asyncMode= */ true);

  private final Runnable wait;
  private final Runnable stop;
  private final ReentrantLock lock = new ReentrantLock();

  /** The run's own end, with its failure or null. Users can complete only the outer future. */
  private final CompletableFuture<@Nullable Throwable> outcome = new CompletableFuture<>();

  private volatile boolean cancelRequested;

  AsyncRun(Runnable wait, Runnable stop) {
    this.wait = wait;
    this.stop = stop;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // stopRun throws nothing.
  void begin() {
    whenComplete((_, _) -> stopRun()); // For orTimeout and the like.
    WAITERS.execute(this::waitForRun);
  }

  boolean hasEnded() {
    return outcome.isDone();
  }

  void parkUntilEnded() {
    outcome.join();
  }

  /** Waits for the run to stop, so that false can mean that it succeeded and state advanced. */
  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    if (!isDone()) {
      cancelRequested = true;
      stopRun();
      publish(outcome.join());
    }
    return isCancelled();
  }

  private void waitForRun() {
    Throwable failure = null;
    try {
      wait.run();
    } catch (RuntimeException | Error thrown) {
      failure = thrown;
    }
    lock.lock();
    try {
      outcome.complete(failure);
    } finally {
      lock.unlock();
    }
    publish(failure);
  }

  // Under the lock, so that it cannot hit a later run that was started once this one had ended.
  private void stopRun() {
    lock.lock();
    try {
      if (!hasEnded()) {
        stop.run();
      }
    } catch (IllegalStateException closed) {
      // Closing the binding waits for the run, which is all that can be done now.
    } finally {
      lock.unlock();
    }
  }

  private void publish(@Nullable Throwable failure) {
    if (failure == null) {
      complete(null);
    } else if (cancelRequested
        && failure instanceof OrtBindException known
        && known.code() == OrtBindException.Code.CANCELLED) {
      completeExceptionally(new CancellationException(known.getMessage()));
    } else {
      completeExceptionally(failure);
    }
  }

  private static ForkJoinWorkerThread newWaiter(ForkJoinPool pool) {
    ForkJoinWorkerThread thread = ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(pool);
    thread.setName("ortbind-waiter");
    return thread;
  }
}
