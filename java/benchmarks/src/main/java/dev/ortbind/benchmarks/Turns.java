package dev.ortbind.benchmarks;

import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.infra.ThreadParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * The JMH benchmark. Each iteration is one turn, and between turns it waits while the other sides
 * take theirs. The worker's JVM runs nothing else, so it is the fork.
 */
@State(Scope.Thread)
public class Turns {
  private static @Nullable Worker worker;

  private Side side = Worker.SIDES.getFirst();

  /** Runs until the worker's input ends. */
  static void serve(Worker served, Settings settings) throws RunnerException {
    worker = served;
    System.setProperty("jmh.ignoreLock", "true");
    int milliseconds = settings.number("turn");
    int threads = settings.number("threads");
    var options =
        new OptionsBuilder()
            .include(Turns.class.getName())
            .addProfiler(Gate.class.getName())
            .forks(0)
            .threads(threads)
            .syncIterations(threads > 1)
            .mode(milliseconds == 0 ? Mode.SingleShotTime : Mode.AverageTime)
            .timeUnit(TimeUnit.NANOSECONDS)
            .warmupIterations(0)
            .measurementIterations(Integer.MAX_VALUE)
            .measurementTime(TimeValue.milliseconds(milliseconds))
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT);
    new Runner(options.build()).run();
  }

  @Setup
  public void takeSide(ThreadParams thread) {
    side = Worker.SIDES.get(thread.getThreadIndex());
  }

  @Benchmark
  public void step() throws Exception {
    side.step();
  }

  /** JMH calls a profiler between iterations, outside what it times. */
  public static final class Gate implements InternalProfiler {
    @Override
    public String getDescription() {
      return "Reports each turn and waits for the next";
    }

    @Override
    public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {}

    @Override
    @SuppressWarnings("rawtypes") // JMH's own signature
    public Collection<? extends Result> afterIteration(
        BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
      // After a step that threw there is no score, and JMH goes on to report the exception.
      if (result.getRawPrimaryResults().isEmpty()) {
        return List.of();
      }
      Worker.reply(result.getPrimaryResult().getScore());
      try {
        Objects.requireNonNull(worker).awaitTurn();
      } catch (Exception failure) {
        throw new IllegalStateException(failure);
      }
      return List.of();
    }
  }
}
