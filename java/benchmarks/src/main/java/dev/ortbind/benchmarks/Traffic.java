package dev.ortbind.benchmarks;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The requests of the serving benchmarks, which bench/batch_limit.cpp makes alike. */
final class Traffic {
  static final List<String> TEXT_INPUTS = List.of("input_ids", "attention_mask", "token_type_ids");

  /** One input of a request: a {@code long[]} or a {@code float[]}. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
  record Input(String name, Object values, long... shape) {}

  /** One row, and the shape of its output. */
  @SuppressWarnings("ArrayRecordComponent")
  record Request(List<Input> inputs, String output, long... outputShape) {}

  private Traffic() {}

  static List<Request> of(Settings settings) {
    IntFunction<Request> make =
        switch (settings.text("traffic")) {
          case "text" -> number -> text(number, settings);
          case "rows" -> number -> row(number, settings.number("width"));
          case "speech" -> Traffic::chunk;
          default -> throw new IllegalArgumentException("no such traffic");
        };
    return IntStream.range(0, settings.number("requests")).mapToObj(make).toList();
  }

  /** Value {@code i} of a request's input, as a number below {@code range}. */
  private static long drawn(long request, long i, long range) {
    return (7919 * request + 1543 * i) % range;
  }

  private static Request text(int number, Settings settings) {
    int length = (int) settings.shape("lengths")[number];
    var inputs = new ArrayList<Input>();
    for (String name : settings.list("inputs")) {
      long[] values = new long[length];
      if (name.equals("input_ids")) {
        Arrays.setAll(values, i -> 1000 + drawn(number, i, 5000));
      } else if (name.equals("attention_mask")) {
        Arrays.fill(values, 1);
      }
      inputs.add(new Input(name, values, 1, length));
    }
    return new Request(inputs, "last_hidden_state", 1, length, settings.number("width"));
  }

  private static Request row(int number, int width) {
    return new Request(List.of(new Input("x", noise(number, width), 1, width)), "y", 1, width);
  }

  /** 32 ms at 16 kHz, after the 64 samples of context that Silero VAD takes. */
  private static Request chunk(int number) {
    var samples = new Input("input", noise(number, 576), 1, 576);
    return new Request(List.of(samples, new Input("sr", new long[] {16_000})), "output", 1, 1);
  }

  private static float[] noise(int number, int count) {
    float[] values = new float[count];
    for (int i = 0; i < count; i++) {
      values[i] = (float) drawn(number, i, 1000) / 1000 - 0.5f;
    }
    return values;
  }
}
