package dev.ortbind.internal;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The core has no callbacks, so one thread polls one of its queues for all runs in flight.
 *
 * <p>Waking a waiter allocates nothing. That waiter may be the one whose data fills the heap.
 */
public final class CompletionQueue {
  private static final int BATCH = 256;

  /** Tags for what is not a completion. They count down from 0, and handles are positive. */
  private static final AtomicLong OTHER_TAGS = new AtomicLong();

  /** Known by its tag, which is never reused: for a completion, the number of its handle. */
  private static final class Listener {
    long tag;
    final Runnable wake;
    final @Nullable Runnable callback;
    @Nullable Listener next;

    Listener(long tag, Runnable wake, @Nullable Runnable callback) {
      this.tag = tag;
      this.wake = wake;
      this.callback = callback;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Listener listener && tag == listener.tag;
    }

    @Override
    public int hashCode() {
      return Long.hashCode(tag);
    }
  }

  private static final Map<Listener, Listener> LISTENERS = new ConcurrentHashMap<>();

  /** The poller's key for looking one up, since a {@code Long} would be allocated. */
  private static final Listener PROBE = new Listener(0, () -> {}, null);

  private static final Daemon POLLER =
      new Daemon("ortbind-poller", CompletionQueue::poll, () -> !LISTENERS.isEmpty());

  // The last batch and the poller's place in it, which outlast an Error.
  private static final MemorySegment TAGS = Arena.ofAuto().allocate(8L * BATCH, 8);
  private static final MemorySegment COUNT = Arena.ofAuto().allocate(JAVA_LONG);
  private static int delivered;

  // The listeners whose callbacks have yet to be handed over, oldest first.
  private static @Nullable Listener firstEnded;
  private static @Nullable Listener lastEnded;

  private static volatile long queue;

  static {
    // On a caller's thread. If the poller failed to initialise that class, nobody would be told.
    Callbacks.supervise();
  }

  private CompletionQueue() {}

  /**
   * Has the poller report the end of a run. A completion can have one listener.
   *
   * @param wake run by the poller, so it must neither block nor allocate
   * @param callback run after that by {@link Callbacks}
   */
  public static void listen(Handle completion, Runnable wake, @Nullable Runnable callback) {
    listen(
        new Listener(completion.get(), wake, callback),
        (target, tag) -> completion.after(RawCompletion.notify(tag, target, tag)));
  }

  /**
   * The same for any event.
   *
   * @param notify the raw call that has a queue report a tag once
   */
  public static void listen(LongBinaryOperator notify, Runnable wake, @Nullable Runnable callback) {
    listen(new Listener(OTHER_TAGS.decrementAndGet(), wake, callback), notify);
  }

  private static void listen(Listener listener, LongBinaryOperator notify) {
    try {
      long target = queue != 0 ? queue : createQueue();
      LISTENERS.put(listener, listener);
      POLLER.ensureRunning();
      Errors.check(notify.applyAsLong(target, listener.tag));
    } catch (RuntimeException | Error failure) {
      LISTENERS.remove(listener);
      throw failure;
    }
  }

  private static synchronized long createQueue() {
    if (queue == 0) {
      queue = Scratch.fetch(RawCompletion::queueCreate);
    }
    return queue;
  }

  private static boolean poll() {
    for (; delivered < COUNT.get(JAVA_LONG, 0); delivered++) {
      PROBE.tag = TAGS.getAtIndex(JAVA_LONG, delivered);
      Listener listener = LISTENERS.get(PROBE);
      if (listener != null) {
        listener.wake.run();
        if (lastEnded == null) {
          firstEnded = listener;
        } else if (!lastEnded.equals(listener)) { // It is, if removing it failed.
          lastEnded.next = listener;
        }
        lastEnded = listener;
        LISTENERS.remove(listener);
      }
    }
    COUNT.set(JAVA_LONG, 0, 0);
    delivered = 0;
    boolean supervising = handOverCallbacks();
    long maxWait = supervising ? Callbacks.STALL_MILLISECONDS : Daemon.IDLE_MILLISECONDS;
    long error =
        RawCompletion.queuePoll(queue, TimeUnit.MILLISECONDS.toMicros(maxWait), TAGS, BATCH, COUNT);
    if (error != 0) {
      COUNT.set(JAVA_LONG, 0, 0);
      throw Errors.toException(error);
    }
    return supervising || COUNT.get(JAVA_LONG, 0) > 0;
  }

  /** Returns whether some have not begun, so that this must be called again soon. */
  private static boolean handOverCallbacks() {
    try {
      for (; firstEnded != null; firstEnded = firstEnded.next) {
        if (firstEnded.callback != null) {
          Callbacks.execute(firstEnded.callback);
        }
      }
      lastEnded = null;
      return Callbacks.supervise();
    } catch (OutOfMemoryError full) {
      return true;
    }
  }
}
