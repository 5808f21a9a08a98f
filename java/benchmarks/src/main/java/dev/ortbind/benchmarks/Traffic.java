package dev.ortbind.benchmarks;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;

/** The requests of the serving benchmarks, which are the same on every side. */
final class Traffic {
  static final List<String> TEXT_INPUTS = List.of("input_ids", "attention_mask", "token_type_ids");
  static final int TEXT_WIDTH = 384;

  /** One input of a request: a {@code long[]} or a {@code float[]}. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
  record Input(String name, Object values, long... shape) {}

  /** One row, and the shape of its output. */
  @SuppressWarnings("ArrayRecordComponent")
  record Request(List<Input> inputs, String output, long... outputShape) {}

  private Traffic() {}

  static List<Request> of(Settings settings) {
    Function<Random, Request> draw =
        switch (settings.text("traffic")) {
          case "queries" -> random -> text(random, random.nextInt(6, 15));
          case "sentences" -> random -> text(random, sentenceLength(random));
          case "rows" -> random -> row(random, settings.number("width"));
          case "speech" -> Traffic::chunk;
          default -> throw new IllegalArgumentException("no such traffic");
        };
    var random = new Random(1);
    return Stream.generate(() -> draw.apply(random)).limit(settings.number("requests")).toList();
  }

  /** Log-normal, with a median of 22 tokens. One in twenty has more than 75. */
  private static int sentenceLength(Random random) {
    return Math.clamp(Math.round(22 * Math.exp(0.75 * random.nextGaussian())), 4, 256);
  }

  private static Request text(Random random, int length) {
    long[] ones = new long[length];
    Arrays.fill(ones, 1);
    long[][] values = {random.longs(length, 1000, 20_000).toArray(), ones, new long[length]};
    var inputs = new Input[values.length];
    Arrays.setAll(inputs, i -> new Input(TEXT_INPUTS.get(i), values[i], 1, length));
    return new Request(List.of(inputs), "last_hidden_state", 1, length, TEXT_WIDTH);
  }

  private static Request row(Random random, int width) {
    return new Request(List.of(new Input("x", noise(random, width), 1, width)), "y", 1, width);
  }

  /** 32 ms at 16 kHz, after the 64 samples of context that Silero VAD takes. */
  private static Request chunk(Random random) {
    var samples = new Input("input", noise(random, 576), 1, 576);
    return new Request(List.of(samples, new Input("sr", new long[] {16_000})), "output", 1, 1);
  }

  private static float[] noise(Random random, int count) {
    float[] values = new float[count];
    for (int i = 0; i < count; i++) {
      values[i] = random.nextFloat() - 0.5f;
    }
    return values;
  }
}
