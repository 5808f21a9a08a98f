package dev.ortbind.text;

import dev.ortbind.OrtBindException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Function;

/** Futures that pass a cancellation on to the request behind them. */
final class Futures {
  private Futures() {}

  static <A, B> CompletableFuture<B> map(CompletableFuture<A> source, Function<A, B> function) {
    CompletableFuture<B> result = source.thenApply(function);
    onFailure(result, () -> source.cancel(false));
    return result;
  }

  /** Also runs the action if the future is cancelled or timed out by its holder. */
  @SuppressWarnings("FutureReturnValueIgnored") // The holder of the future gets the failure.
  static void onFailure(CompletableFuture<?> future, Runnable action) {
    future.whenComplete(
        (unused, failure) -> {
          if (failure != null) {
            action.run();
          }
        });
  }

  /** Keeps the thread's interrupt, and returns what to throw for it. */
  static OrtBindException interrupted() {
    Thread.currentThread().interrupt();
    return new OrtBindException(OrtBindException.Code.CANCELLED, "the wait was interrupted");
  }

  /** Waits, and throws the failure as itself. An interrupt cancels the request. */
  static <T> T await(Future<T> future) {
    try {
      return future.get();
    } catch (InterruptedException interrupt) {
      future.cancel(false);
      throw interrupted();
    } catch (ExecutionException wrapper) {
      switch (wrapper.getCause()) {
        case RuntimeException failure -> throw failure;
        case Error failure -> throw failure;
        case null, default -> throw new IllegalStateException(wrapper);
      }
    }
  }
}
