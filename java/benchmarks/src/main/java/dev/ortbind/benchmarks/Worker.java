package dev.ortbind.benchmarks;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/**
 * One Java side of a comparison, in a JVM of its own. tools/dev/benchmarks/_workers.py describes
 * the arguments and the commands.
 */
final class Worker {
  /** One for each thread. */
  static final List<Side> SIDES = new ArrayList<>();

  private final BufferedReader commands =
      new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
  private final Settings settings;

  private Worker(Settings settings) {
    this.settings = settings;
  }

  public static void main(String[] arguments) throws Exception {
    Settings settings = Settings.parse(List.of(arguments).subList(1, arguments.length));
    var constructor = Class.forName(arguments[0]).getDeclaredConstructor(Settings.class);
    for (int i = 0; i < settings.number("threads"); i++) {
      SIDES.add((Side) constructor.newInstance(settings));
    }
    reply(0);
    Worker worker = new Worker(settings);
    worker.awaitTurn();
    Turns.serve(worker, settings);
  }

  static void reply(double value) {
    System.out.println("= " + value);
  }

  /** Obeys the commands that need no clock, and returns at the first one that does. */
  void awaitTurn() throws Exception {
    for (String line = commands.readLine(); line != null; line = commands.readLine()) {
      String[] words = line.split(" ", -1);
      switch (words[0]) {
        case "time" -> {
          return;
        }
        case "count" -> reply(count(Counters.named(words[1]), Integer.parseInt(words[2])));
        case "latency" -> reply(SIDES.getFirst().slowLatency());
        case "result" -> reply(writeResult());
        default -> throw new IllegalArgumentException("unknown command " + line);
      }
    }
    System.exit(0);
  }

  private static double count(LongSupplier counter, int steps) throws Exception {
    Side side = SIDES.getFirst();
    long before = counter.getAsLong();
    for (int i = 0; i < steps; i++) {
      side.step();
    }
    return (double) (counter.getAsLong() - before);
  }

  private int writeResult() throws Exception {
    float[] values = SIDES.getLast().result();
    byte[] bytes = new byte[values.length * Float.BYTES];
    ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()).asFloatBuffer().put(values);
    Files.write(settings.path("result"), bytes);
    return values.length;
  }
}
