package dev.ortbind;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ortbind.OrtBindException.Code;
import dev.ortbind.internal.Abi;
import dev.ortbind.internal.CompletionQueue;
import dev.ortbind.internal.Handle;
import dev.ortbind.internal.RawGeneration;
import dev.ortbind.internal.Scratch;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/**
 * The answer to one request of an {@link OrtGenerator}, which grows as its tokens are made.
 *
 * <p>Any thread may read it, any number of times and at any pace: the generator never waits for a
 * reader. A virtual thread frees its carrier while it waits. One that has been read to its end
 * holds nothing native, and need not be closed.
 */
public final class OrtGeneration implements AutoCloseable, Iterable<OrtToken> {
  private static final int END = Integer.MAX_VALUE;
  private static final int TOKENS_PER_READ = 128;

  final Handle handle = new Handle(OrtGeneration.class, RawGeneration::close);

  @SuppressWarnings("unused") // Collecting the generator would cancel this.
  private final OrtGenerator generator;

  // What has been read from the core. The monitor guards it, and is never held for a wait.
  private final List<OrtToken> tokens = new ArrayList<>();
  private @Nullable OrtFinishReason reason;
  private @Nullable OrtBindException failure;
  private int cachedTokens;

  OrtGeneration(OrtGenerator generator) {
    this.generator = generator;
  }

  /**
   * Waits for the end, and returns the ids of the new tokens.
   *
   * @throws OrtBindException if the request failed, timed out or was cancelled; or {@code
   *     CANCELLED} if the thread was interrupted, which it then still is
   */
  public long[] await() {
    awaitPast(END);
    return ids();
  }

  /**
   * Returns the tokens from the first, each as soon as it is made. After the last one of a request
   * that did not end normally, {@code hasNext} throws as {@link #await} does.
   */
  @Override
  public Iterator<OrtToken> iterator() {
    return new Iterator<>() {
      private int index;

      @Override
      public boolean hasNext() {
        awaitPast(index);
        return tokenAt(index) != null;
      }

      @Override
      public OrtToken next() {
        awaitPast(index);
        OrtToken token = tokenAt(index);
        if (token == null) {
          throw new NoSuchElementException("the answer has ended");
        }
        index++;
        return token;
      }
    };
  }

  /**
   * Returns the same tokens for subscribers, with no thread held while they wait. Cancelling a
   * subscription closes this.
   */
  public Flow.Publisher<OrtToken> publisher() {
    return subscriber -> new TokenSubscription(this, subscriber).start();
  }

  /** Returns the result of {@link #await} as a new future. Cancelling that closes this. */
  @SuppressWarnings("FutureReturnValueIgnored") // Closing does not fail.
  public CompletableFuture<long[]> future() {
    var future = new CompletableFuture<long[]>();
    future.whenComplete((ids, thrown) -> close());
    Runnable complete =
        () -> {
          try {
            refresh();
            future.complete(ids());
          } catch (RuntimeException thrown) {
            future.completeExceptionally(thrown);
          }
        };
    if (isPastOrListen(END, () -> {}, complete)) {
      complete.run();
    }
    return future;
  }

  /** Waits for the end, and returns its reason. It does not throw for a request that failed. */
  public OrtFinishReason finishReason() {
    awaitPast(END);
    synchronized (this) {
      return Objects.requireNonNull(reason);
    }
  }

  /** Returns how many tokens of the prompt were reused, which is 0 until it has a slot. */
  public synchronized int cachedTokens() {
    return reason != null ? cachedTokens : (int) handle.fetch(RawGeneration::getCachedTokens);
  }

  /** Ends a request that is queued at once, and any other before the generator's next step. */
  public synchronized void cancel() {
    if (reason == null) {
      handle.check(RawGeneration.cancel(handle.get()));
    }
  }

  /** Cancels it, unless it has ended. The tokens so far can still be read. */
  @Override
  public synchronized void close() {
    try {
      refresh();
    } finally {
      if (reason == null) {
        failure = new OrtBindException(Code.CANCELLED, "the generation was closed");
        end(OrtFinishReason.CANCELLED);
      }
    }
  }

  /**
   * Returns whether there are more than {@code count} tokens, or no more will come. If not, the two
   * tasks are run once that is so, as {@link CompletionQueue} describes.
   */
  synchronized boolean isPastOrListen(int count, Runnable wake, @Nullable Runnable callback) {
    if (tokens.size() <= count) {
      refresh();
    }
    if (tokens.size() > count || reason != null) {
      return true;
    }
    CompletionQueue.listen(
        (queue, tag) -> handle.after(RawGeneration.notify(handle.get(), count, queue, tag)),
        wake,
        callback);
    return false;
  }

  /** Once it is past that index: the token, or null at a normal end. */
  synchronized @Nullable OrtToken tokenAt(int index) {
    if (index < tokens.size()) {
      return tokens.get(index);
    }
    throwIfFailed();
    return null;
  }

  private void throwIfFailed() {
    if (failure != null) {
      // A new one, with this reader's stack.
      throw new OrtBindException(failure.code(), String.valueOf(failure.getMessage()));
    }
  }

  private synchronized long[] ids() {
    throwIfFailed();
    return tokens.stream().mapToLong(OrtToken::id).toArray();
  }

  private void awaitPast(int count) {
    var past = new CountDownLatch(1);
    try {
      if (!isPastOrListen(count, past::countDown, null)) {
        past.await();
        refresh();
      }
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new OrtBindException(Code.CANCELLED, "interrupted while waiting for tokens");
    }
  }

  private synchronized void refresh() {
    try (Scratch scratch = Scratch.take()) {
      MemorySegment ids = scratch.allocate(8L * TOKENS_PER_READ, 8);
      MemorySegment scores = scratch.allocate(4L * TOKENS_PER_READ, 4);
      long count = TOKENS_PER_READ;
      while (reason == null && count == TOKENS_PER_READ) {
        handle.check(
            RawGeneration.read(
                handle.get(),
                tokens.size(),
                0,
                ids,
                scores,
                count,
                scratch.out(0),
                scratch.out(1)));
        count = scratch.getLong(0);
        for (int i = 0; i < count; i++) {
          float score = scores.getAtIndex(JAVA_FLOAT, i);
          List<OrtToken> others = Float.isNaN(score) ? List.of() : alternatives(tokens.size());
          tokens.add(new OrtToken(ids.getAtIndex(JAVA_LONG, i), score, others));
        }
        if (scratch.getInt(1) != Abi.FINISH_NONE) {
          collect(scratch.getInt(1));
        }
      }
    }
  }

  private List<OrtToken> alternatives(int index) {
    try (Scratch scratch = Scratch.take()) {
      MemorySegment ids = scratch.allocate(8L * Abi.MAX_ALTERNATIVES, 8);
      MemorySegment scores = scratch.allocate(4L * Abi.MAX_ALTERNATIVES, 4);
      handle.check(RawGeneration.getAlternatives(handle.get(), index, ids, scores, scratch.out(0)));
      var others = new ArrayList<OrtToken>();
      for (int i = 0; i < scratch.getLong(0); i++) {
        others.add(
            new OrtToken(
                ids.getAtIndex(JAVA_LONG, i), scores.getAtIndex(JAVA_FLOAT, i), List.of()));
      }
      return others;
    }
  }

  private void collect(int finish) {
    try {
      handle.check(RawGeneration.await(handle.get()));
    } catch (OrtBindException thrown) {
      failure = thrown;
    }
    end(
        switch (finish) {
          case Abi.FINISH_STOP_TOKEN -> OrtFinishReason.STOP_TOKEN;
          case Abi.FINISH_STOP_SEQUENCE -> OrtFinishReason.STOP_SEQUENCE;
          case Abi.FINISH_MAX_NEW_TOKENS -> OrtFinishReason.MAX_NEW_TOKENS;
          case Abi.FINISH_MAX_TOKENS -> OrtFinishReason.MAX_TOKENS;
          case Abi.FINISH_CANCELLED -> OrtFinishReason.CANCELLED;
          case Abi.FINISH_TIMED_OUT -> OrtFinishReason.TIMED_OUT;
          default -> OrtFinishReason.FAILED;
        });
  }

  private void end(OrtFinishReason why) {
    cachedTokens = cachedTokens();
    reason = why;
    handle.close();
  }
}
