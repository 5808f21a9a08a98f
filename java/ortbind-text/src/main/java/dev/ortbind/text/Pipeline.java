package dev.ortbind.text;

import dev.ortbind.OrtBindException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Spliterator;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * The results of many texts, in order. A window of texts is tokenized and submitted ahead, while
 * the batcher runs the earlier ones.
 *
 * <p>A stream is read by a thread of its own. Its iterator would buffer all of a {@code flatMap},
 * and a source that waits would hold up the results that are ready.
 */
final class Pipeline<T> implements Spliterator<T> {
  /** Enough for the batcher to find texts of like length, and well within its queue. */
  static final int WINDOW = 512;

  // Empty at the end.
  private final BlockingQueue<Optional<CompletableFuture<T>>> window = new LinkedBlockingQueue<>();
  // One more text is in the hands of the thread that waits for room.
  private final Semaphore room = new Semaphore(WINDOW - 2);
  private final LongConsumer progress;
  private final Thread reader;
  private long delivered;
  private boolean started;
  private volatile boolean closed;

  private Pipeline(
      Stream<String> texts, Function<String, CompletableFuture<T>> submit, LongConsumer progress) {
    this.progress = progress;
    reader =
        Thread.ofPlatform().daemon().name("ortbind-texts").unstarted(() -> read(texts, submit));
  }

  static <T> Stream<T> stream(
      Stream<String> texts, Function<String, CompletableFuture<T>> submit, LongConsumer progress) {
    var pipeline = new Pipeline<>(texts, submit, progress);
    return StreamSupport.stream(pipeline, false).onClose(pipeline::close).onClose(texts::close);
  }

  /** The same for a list, on the caller's thread. */
  static <T> List<T> all(List<String> texts, Function<String, CompletableFuture<T>> submit) {
    List<T> results = new ArrayList<>();
    Queue<CompletableFuture<T>> ahead = new ArrayDeque<>();
    try {
      for (Iterator<String> rest = texts.iterator(); rest.hasNext() || !ahead.isEmpty(); ) {
        if (rest.hasNext() && ahead.size() < WINDOW) {
          ahead.add(submitUnlessNull(rest.next(), submit));
        } else {
          results.add(await(ahead.remove(), results.size()));
        }
      }
      return List.copyOf(results);
    } finally {
      ahead.forEach(each -> each.cancel(false));
    }
  }

  @Override
  public boolean tryAdvance(Consumer<? super T> action) {
    try {
      if (!started && !closed) {
        started = true;
        reader.start();
      }
      Optional<CompletableFuture<T>> next = window.take();
      if (next.isEmpty()) {
        window.add(next);
        if (closed) {
          throw new OrtBindException(OrtBindException.Code.CANCELLED, "the stream is closed");
        }
        return false;
      }
      room.release();
      action.accept(await(next.get(), delivered));
      progress.accept(++delivered);
      return true;
    } catch (InterruptedException interrupt) {
      close();
      throw Futures.interrupted();
    } catch (RuntimeException | Error failure) {
      close();
      throw failure;
    }
  }

  @Override
  public @Nullable Spliterator<T> trySplit() {
    return null;
  }

  @Override
  public long estimateSize() {
    return Long.MAX_VALUE;
  }

  @Override
  public int characteristics() {
    return ORDERED | NONNULL;
  }

  private void read(Stream<String> texts, Function<String, CompletableFuture<T>> submit) {
    try {
      texts
          .sequential()
          .forEachOrdered(
              text -> {
                room.acquireUninterruptibly();
                if (closed) {
                  throw new CancellationException();
                }
                window.add(Optional.of(submitUnlessNull(text, submit)));
              });
    } catch (Throwable failure) {
      // It comes after the results of the texts before it.
      window.add(Optional.of(CompletableFuture.failedFuture(failure)));
    } finally {
      window.add(Optional.empty());
      if (closed) {
        close();
      }
    }
  }

  private void close() {
    closed = true;
    room.release();
    List<Optional<CompletableFuture<T>>> left = new ArrayList<>();
    window.drainTo(left);
    window.add(Optional.empty());
    left.forEach(each -> each.ifPresent(future -> future.cancel(false)));
  }

  private static <T> CompletableFuture<T> submitUnlessNull(
      @Nullable String text, Function<String, CompletableFuture<T>> submit) {
    return text == null
        ? CompletableFuture.failedFuture(Failures.invalidArgument("it is null"))
        : submit.apply(text);
  }

  private static <T> T await(CompletableFuture<T> next, long index) {
    try {
      return Futures.await(next);
    } catch (OrtBindException failure) {
      String message = "the text at index " + index + ": " + failure.getMessage();
      throw Failures.causedBy(failure, new OrtBindException(failure.code(), message));
    }
  }
}
