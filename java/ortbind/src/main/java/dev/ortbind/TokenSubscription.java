package dev.ortbind;

import java.util.Objects;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Gives one subscriber the tokens of a generation, as far as it has asked for them. */
final class TokenSubscription implements Flow.Subscription {
  private final OrtGeneration generation;
  private final AtomicLong demand = new AtomicLong();

  /** The calls of drain that are yet to be served. Whoever raises it from 0 serves them all. */
  private final AtomicInteger pending = new AtomicInteger(1);

  /** Null once it gets no more signals. */
  private volatile Flow.@Nullable Subscriber<? super OrtToken> subscriber;

  private volatile @Nullable RuntimeException misuse;
  private volatile boolean listening;
  private int index;

  TokenSubscription(OrtGeneration generation, Flow.Subscriber<? super OrtToken> subscriber) {
    this.generation = generation;
    this.subscriber = Objects.requireNonNull(subscriber, "subscriber");
  }

  void start() {
    // It counts as pending, so that no other signal overlaps this one.
    Objects.requireNonNull(subscriber).onSubscribe(this);
    serve();
  }

  @Override
  public void request(long count) {
    if (count > 0) {
      demand.updateAndGet(before -> before + count < 0 ? Long.MAX_VALUE : before + count);
    } else {
      misuse = new IllegalArgumentException("a subscriber must ask for 1 or more, not " + count);
    }
    drain();
  }

  @Override
  public void cancel() {
    subscriber = null;
    generation.close();
  }

  private void drain() {
    if (pending.getAndIncrement() == 0) {
      serve();
    }
  }

  private void serve() {
    try {
      for (int served = 1; served != 0; served = pending.addAndGet(-served)) {
        while (signal()) {}
      }
    } catch (RuntimeException | Error bySubscriber) {
      cancel();
      throw bySubscriber;
    }
  }

  private void wake() {
    listening = false;
    drain();
  }

  /** Returns whether it gave a token, so that there may be more to give. */
  private boolean signal() {
    Flow.Subscriber<? super OrtToken> target = subscriber;
    if (target == null) {
      return false;
    }
    OrtToken token;
    try {
      if (!isReady()) {
        return false;
      }
      token = generation.tokenAt(index);
    } catch (RuntimeException failure) {
      cancel();
      target.onError(failure);
      return false;
    }
    if (token == null) {
      subscriber = null;
      target.onComplete();
    }
    if (token == null || demand.get() == 0) {
      return false;
    }
    demand.decrementAndGet();
    index++;
    target.onNext(token);
    return true;
  }

  private boolean isReady() {
    RuntimeException mistake = misuse;
    if (mistake != null) {
      throw mistake;
    }
    if (listening) {
      return false;
    }
    listening = true;
    if (!generation.isPastOrListen(index, () -> {}, this::wake)) {
      return false;
    }
    listening = false;
    return true;
  }
}
