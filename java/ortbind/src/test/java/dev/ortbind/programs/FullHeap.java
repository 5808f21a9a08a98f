package dev.ortbind.programs;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtBindException;
import dev.ortbind.OrtBindingPool;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtIoBinding;
import dev.ortbind.OrtNativeLibrary;
import dev.ortbind.ReusableGpuBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Makes calls on a full heap that gets a little more room each time, so that they fail at one point
 * after another. Then it prints what is left of its futures, its pool and its handles.
 */
public final class FullHeap {
  private static final int STEPS = 40;
  private static final Logger LEAKS = Logger.getLogger("dev.ortbind");
  private static final @Nullable Object[] BALLAST = new Object[10_000];
  private static final @Nullable Object[] CRUMBS = new Object[STEPS];
  private static final Future<?>[] FUTURES = new Future<?>[STEPS + 1];
  private static int pieces;
  private static int futures;
  private static final int[] FAILURES = new int[3];

  private FullHeap() {}

  public static void main(String[] arguments) throws Exception {
    LEAKS.setUseParentHandlers(false);
    try (var session = IoBindingSession.builder(Path.of(arguments[0])).open();
        var x = OrtDeviceTensor.of(new float[] {1, 1}, 1, 2);
        var prototype = new OrtIoBinding(session)) {
      prototype.bindInput("x", x);
      try (OrtBindingPool pool = OrtBindingPool.create(prototype, 1)) {
        Runnable[] calls = {
          () -> OrtDeviceTensor.scalar(1f),
          () -> session.runWithBinding(Map.of("x", x), List.of("y")).close(),
          () -> {
            try (OrtIoBinding binding = pool.take(Duration.ZERO)) {
              Future<?> run = binding.runAsync();
              FUTURES[futures++] = run;
            }
          }
        };
        // No JVM recovers from running out of memory in a class's initializer.
        Arrays.stream(calls).forEach(FullHeap::attempt);
        try (OrtIoBinding unused = pool.take()) {
          attempt(calls[2]);
        }
        FUTURES[0].get();
        ReusableGpuBuffer buffer = ReusableGpuBuffer.allocate(session.memorySpec(), 8);
        callOnAFullHeap(buffer::close, calls);

        System.out.println("failures: " + Arrays.toString(FAILURES));
        System.out.println(
            "each failed and succeeded: "
                + Arrays.stream(FAILURES).allMatch(count -> count > 0 && count < STEPS));
        for (int i = 0; i < futures; i++) {
          FUTURES[i].get(1, TimeUnit.MINUTES);
        }
        try (OrtIoBinding binding = pool.take(Duration.ofMinutes(1))) {
          binding.runAsync().get(1, TimeUnit.MINUTES);
        }
        ReusableGpuBuffer.allocate(session.memorySpec(), 8).close();
      }
    }
    OrtDeviceTensor.scalar(2f);
    for (int i = 0; i < 600 && OrtNativeLibrary.liveObjects() > 0; i++) {
      System.gc();
      Thread.sleep(50);
    }
    System.out.println("live objects: " + OrtNativeLibrary.liveObjects());
  }

  private static void callOnAFullHeap(Runnable neverLinked, Runnable[] calls) {
    Arrays.setAll(CRUMBS, step -> new byte[16 * step]);
    for (int bytes = 1 << 20; bytes > 0; bytes /= 4) {
      try {
        while (pieces < BALLAST.length) {
          BALLAST[pieces] = new byte[bytes];
          pieces++;
        }
      } catch (OutOfMemoryError full) {
        // Smaller pieces may still fit.
      }
    }
    attempt(neverLinked);
    for (int step = 0; step < STEPS; step++) {
      for (int i = 0; i < calls.length; i++) {
        FAILURES[i] += attempt(calls[i]) ? 0 : 1;
      }
      CRUMBS[step] = null;
    }
    for (int i = 0; i < pieces; i++) {
      BALLAST[i] = null;
    }
  }

  /** Returns false if the JVM failed the call. */
  private static boolean attempt(Runnable call) {
    try {
      call.run();
    } catch (VirtualMachineError expected) {
      return false;
    } catch (OrtBindException stillLent) {
      // The reaper may not yet have given the pool's binding back.
      if (stillLent.code() != OrtBindException.Code.TIMED_OUT) {
        throw stillLent;
      }
    }
    return true;
  }
}
