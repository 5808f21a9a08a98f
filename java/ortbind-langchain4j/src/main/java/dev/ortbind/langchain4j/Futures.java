package dev.ortbind.langchain4j;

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
}
