package dev.ortbind;

import dev.ortbind.OrtBindException.Code;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A batcher's request as a future. Whoever completes it early cancels the request. */
final class RequestFuture extends CompletableFuture<OrtRunResult> {
  final AcceptedRequest request;

  /** Its batcher's futures that have yet to be completed. */
  private final Set<RequestFuture> inFlight;

  private final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();

  // A monitor, for the reason given at StartedRun. Not the future itself, which users can lock.
  private final Object lock = new Object();

  // Once the request has been collected or given up, one of these two is set.
  private @Nullable OrtRunResult result;
  private @Nullable Throwable failure;

  private volatile @Nullable Throwable stopReason;

  RequestFuture(AcceptedRequest request, Set<RequestFuture> inFlight) {
    this.request = request;
    this.inFlight = inFlight;
  }

  /** Call once the request has been accepted. */
  void listen() {
    try {
      // The lock keeps a closing batcher from collecting the request before it is listened for.
      synchronized (lock) {
        inFlight.add(this);
        request.listen(() -> ended.complete(null), this::publish);
      }
    } catch (RuntimeException | Error thrown) {
      inFlight.remove(this);
      throw thrown;
    }
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    completeExceptionally(new CancellationException("the request was cancelled"));
    return isCancelled();
  }

  @Override
  public boolean complete(OrtRunResult value) {
    boolean first = super.complete(value);
    request.cancel();
    return first;
  }

  @Override
  public boolean completeExceptionally(Throwable reason) {
    Objects.requireNonNull(reason);
    if (isDone()) {
      return false;
    }
    stopReason = reason;
    request.cancel();
    if (request.target.isStream) {
      // A chunk must not seem to have failed if its state has advanced, so the core decides.
      ended.join();
    } else {
      giveUp(reason);
    }
    publish();
    return isCompletedExceptionally();
  }

  /** Call once the request has ended or been given up, as often as you like. */
  @SuppressWarnings("ReferenceEquality") // A result has no other equality.
  void publish() {
    collect();
    Throwable reason = stopReason;
    if (result == null) {
      boolean wasStopped =
          reason != null && failure instanceof OrtBindException e && e.code() == Code.CANCELLED;
      super.completeExceptionally(wasStopped ? reason : failure);
    } else if (!super.complete(result) && (isCompletedExceptionally() || join() != result)) {
      result.close();
    }
    inFlight.remove(this);
  }

  private void collect() {
    synchronized (lock) {
      try {
        if (result == null && failure == null) {
          result = request.takeOutputs();
        }
      } catch (RuntimeException | Error thrown) {
        failure = thrown;
      }
    }
  }

  /** The core frees the outputs, should the request still succeed. */
  private void giveUp(Throwable reason) {
    synchronized (lock) {
      if (result == null && failure == null) {
        failure = reason;
        request.completion.close();
      }
    }
  }
}
