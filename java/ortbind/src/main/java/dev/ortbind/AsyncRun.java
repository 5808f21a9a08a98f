package dev.ortbind;

import dev.ortbind.internal.Callbacks;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A started run as a future, which never completes before its binding is usable.
 *
 * <p>So every way of completing it goes to a second future, the verdict. That stops the run, and is
 * copied here once the run has been collected.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The verdict's methods return the verdict.
final class AsyncRun extends CompletableFuture<@Nullable Void> {
  final StartedRun run;

  private final CompletableFuture<@Nullable Void> verdict = new CompletableFuture<>();
  private volatile boolean cancelRequested;

  AsyncRun(OrtIoBinding binding) {
    run = new StartedRun(binding, this::publish);
    Runnable stop = run::cancel;
    verdict.whenComplete(
        (result, failure) -> {
          if (!run.isCollected()) {
            Callbacks.persist(stop);
          }
        });
  }

  @Override
  public @Nullable Void join() {
    run.awaitEndUninterruptibly();
    publishIfNothingDepends();
    try {
      return super.join();
    } finally {
      acknowledgeFailure();
    }
  }

  @Override
  public @Nullable Void get() throws InterruptedException, ExecutionException {
    run.awaitEnd();
    publishIfNothingDepends();
    try {
      return super.get();
    } catch (ExecutionException | CancellationException failure) {
      acknowledgeFailure();
      throw failure;
    }
  }

  @Override
  public @Nullable Void get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    try {
      return super.get(timeout, unit);
    } catch (ExecutionException | CancellationException failure) {
      acknowledgeFailure();
      throw failure;
    }
  }

  /** Waits for the run to stop, so that false can mean that it succeeded and state advanced. */
  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    if (!isDone()) {
      cancelRequested = true;
      stopAndCollect();
      publish();
    }
    if (isCancelled()) {
      acknowledgeFailure();
    }
    return isCancelled();
  }

  @Override
  public boolean complete(@Nullable Void value) {
    boolean first = verdict.complete(null);
    stopAndCollect();
    publish();
    return first;
  }

  @Override
  public boolean completeExceptionally(Throwable failure) {
    boolean first = verdict.completeExceptionally(failure);
    stopAndCollect();
    publish();
    return first;
  }

  @Override
  public void obtrudeValue(@Nullable Void value) {
    complete(null);
    super.obtrudeValue(null);
  }

  @Override
  public void obtrudeException(Throwable failure) {
    completeExceptionally(failure);
    super.obtrudeException(failure);
  }

  // The inherited two would wait for the run on the one thread that serves all time-outs of a JVM.
  @Override
  public CompletableFuture<@Nullable Void> orTimeout(long timeout, TimeUnit unit) {
    verdict.orTimeout(timeout, unit);
    return this;
  }

  @Override
  public CompletableFuture<@Nullable Void> completeOnTimeout(
      @Nullable Void value, long timeout, TimeUnit unit) {
    verdict.completeOnTimeout(null, timeout, unit);
    return this;
  }

  @Override
  public CompletableFuture<@Nullable Void> completeAsync(
      Supplier<? extends @Nullable Void> supplier, Executor executor) {
    verdict.completeAsync(supplier, executor);
    return this;
  }

  /** A waiter then needs no other thread, for which a full heap would have no room. */
  private void publishIfNothingDepends() {
    if (!isDone() && getNumberOfDependents() == 0) {
      publish();
    }
  }

  /** Not after {@code complete}, which hides the run's failure from those who wait. */
  private void acknowledgeFailure() {
    if (isCompletedExceptionally()) {
      run.acknowledge();
    }
  }

  private void stopAndCollect() {
    run.cancel();
    run.awaitEndUninterruptibly();
    run.collect();
  }

  /** Call once the run has ended, as often as you like. */
  private void publish() {
    Throwable failure = run.collect();
    if (failure == null) {
      verdict.complete(null);
    } else if (cancelRequested
        && failure instanceof OrtBindException known
        && known.code() == OrtBindException.Code.CANCELLED) {
      verdict.completeExceptionally(new CancellationException(known.getMessage()));
    } else {
      verdict.completeExceptionally(failure);
    }
    if (verdict.isCompletedExceptionally()) {
      super.completeExceptionally(verdict.handle((unused, thrown) -> thrown).join());
    } else {
      super.complete(null);
    }
  }
}
