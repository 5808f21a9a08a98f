package dev.ortbind.langchain4j;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Joins the futures of some requests. */
final class Futures {
  private Futures() {}

  /** Cancelling the result cancels the requests. */
  @SuppressWarnings("FutureReturnValueIgnored") // The holder of the result gets its failure.
  static <T, R> CompletableFuture<R> combine(
      List<CompletableFuture<T>> requests, Function<List<T>, R> function) {
    CompletableFuture<R> result =
        CompletableFuture.allOf(requests.toArray(CompletableFuture<?>[]::new))
            .thenApply(done -> function.apply(requests.stream().map(each -> each.join()).toList()));
    result.whenComplete((value, failure) -> requests.forEach(each -> each.cancel(false)));
    return result;
  }

  /**
   * Like {@link #combine}, but submits on another thread, since tokenizing takes time and a full
   * queue makes {@code submit} wait.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The holder of the result gets its failure.
  static <T, R> CompletableFuture<R> submitAll(
      List<String> texts,
      Function<String, CompletableFuture<T>> submit,
      Function<List<T>, R> function) {
    var result = new CompletableFuture<R>();
    Runnable work =
        () -> {
          List<CompletableFuture<T>> requests = new ArrayList<>();
          try {
            for (String text : texts) {
              if (result.isDone()) {
                return;
              }
              CompletableFuture<T> request = submit.apply(text);
              result.whenComplete((value, failure) -> request.cancel(false));
              requests.add(request);
            }
            result.complete(combine(requests, function).join());
          } catch (Throwable failure) {
            result.completeExceptionally(failure);
          }
        };
    Thread.ofVirtual().name("ortbind-submit").start(work);
    return result;
  }
}
