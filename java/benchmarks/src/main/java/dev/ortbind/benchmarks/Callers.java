package dev.ortbind.benchmarks;

import dev.ortbind.benchmarks.Traffic.Request;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Threads that each make a request, read its answer as a {@code float[]}, and make the next. In a
 * step, each goes through its share of the {@link Traffic} {@code repeats} times.
 *
 * <p>A request's latency counts from the answer before it, or from the start of the step. So it
 * includes the time that its caller waits for a core.
 */
abstract class Callers implements Side {
  /** One caller's connection, for one step. */
  @FunctionalInterface
  interface Caller {
    float[] ask(int request) throws Exception;

    default void hangUp() {}
  }

  final List<Request> requests;
  final int callers;

  private final int repeats;
  private final ExecutorService threads;
  private final float[][] answers;
  private final long[] latencies;

  Callers(Settings settings) {
    requests = Traffic.of(settings);
    callers = settings.number("callers");
    repeats = settings.number("repeats");
    threads =
        settings.flag("virtual")
            ? Executors.newVirtualThreadPerTaskExecutor()
            : Executors.newFixedThreadPool(callers, Thread.ofPlatform().daemon().factory());
    answers = new float[requests.size()][];
    latencies = new long[requests.size() * repeats];
  }

  abstract Caller connect(int caller) throws Exception;

  @Override
  public final void step() throws Exception {
    long start = System.nanoTime();
    var tasks = new ArrayList<Callable<Integer>>();
    for (int i = 0; i < callers; i++) {
      int caller = i;
      tasks.add(() -> call(caller, start));
    }
    for (Future<Integer> task : threads.invokeAll(tasks)) {
      task.get();
    }
  }

  @Override
  public final float[] result() {
    return Data.join(Arrays.asList(answers));
  }

  @Override
  public final double slowLatency() {
    long[] sorted = latencies.clone();
    Arrays.sort(sorted);
    return (double) sorted[Math.ceilDiv(99 * sorted.length, 100) - 1];
  }

  private int call(int index, long start) throws Exception {
    int share = requests.size() / callers;
    Caller caller = connect(index);
    long due = start;
    for (int i = 0; i < share * repeats; i++) {
      int request = index * share + i % share;
      answers[request] = caller.ask(request);
      long now = System.nanoTime();
      latencies[index * share * repeats + i] = now - due;
      due = now;
    }
    caller.hangUp();
    return index;
  }
}
