package dev.ortbind.programs;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtIoBinding;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;

/** Exits with status 7 while threads run, allocate and load, after as many runs as it is told. */
public final class ExitDuringRuns {
  private ExitDuringRuns() {}

  public static void main(String[] arguments) throws InterruptedException {
    var builder = IoBindingSession.builder(Path.of(arguments[0])).device(arguments[1]);
    IoBindingSession shared = builder.open();
    var runs = new CountDownLatch(Integer.parseInt(arguments[2]));
    repeat(() -> run(shared, OrtIoBinding::run), runs);
    repeat(() -> run(shared, binding -> binding.runAsync().join()), runs);
    repeat(
        () -> {
          try (IoBindingSession session = builder.open()) {
            run(session, OrtIoBinding::run);
          }
        },
        runs);
    runs.await();
    System.exit(7);
  }

  private static void repeat(Runnable step, CountDownLatch runs) {
    Thread.ofPlatform()
        .start(
            () -> {
              while (true) {
                step.run();
                runs.countDown();
              }
            });
  }

  private static void run(IoBindingSession session, Consumer<OrtIoBinding> how) {
    try (var binding = new OrtIoBinding(session);
        var x = OrtDeviceTensor.of(new float[20_000], 10_000, 2)) {
      binding.bindInput("x", x);
      binding.setTimeout(Duration.ofMinutes(1));
      how.accept(binding);
    }
  }
}
