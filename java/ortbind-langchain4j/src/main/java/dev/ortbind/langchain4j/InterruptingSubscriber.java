package dev.ortbind.langchain4j;

import java.util.Objects;
import java.util.concurrent.Flow;
import java.util.function.Supplier;

/**
 * Passes everything on to a subscriber, and interrupts the thread that produces for it when it
 * cancels. That also withdraws a request that is still queued and has produced nothing.
 */
final class InterruptingSubscriber<T> implements Flow.Subscriber<T> {
  private final Flow.Subscriber<? super T> subscriber;
  private final Supplier<Thread> startProducer;

  InterruptingSubscriber(Flow.Subscriber<? super T> subscriber, Supplier<Thread> startProducer) {
    this.subscriber = Objects.requireNonNull(subscriber, "subscriber");
    this.startProducer = startProducer;
  }

  @Override
  public void onSubscribe(Flow.Subscription subscription) {
    Thread producer = startProducer.get();
    subscriber.onSubscribe(
        new Flow.Subscription() {
          @Override
          public void request(long count) {
            subscription.request(count);
          }

          @Override
          public void cancel() {
            subscription.cancel();
            producer.interrupt();
          }
        });
  }

  @Override
  public void onNext(T item) {
    subscriber.onNext(item);
  }

  @Override
  public void onError(Throwable failure) {
    subscriber.onError(failure);
  }

  @Override
  public void onComplete() {
    subscriber.onComplete();
  }
}
