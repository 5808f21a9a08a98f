package dev.ortbind.benchmarks;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtIoBinding;
import dev.ortbind.OrtReduction;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** From sentences' tokens on the host to the mean of each one's states, on the host too. */
final class Pooling {
  private static final String STATES = "last_hidden_state";

  private Pooling() {}

  /** A batch in which each row has one token of padding more than the row before it. */
  private record Sentences(int rows, int tokens, int width) {
    Sentences(Settings settings) {
      this(settings.number("rows"), settings.number("tokens"), settings.number("width"));
    }

    int length(int row) {
      return tokens - row;
    }

    Map<String, long[]> inputs() {
      long[] mask = new long[rows * tokens];
      Arrays.setAll(mask, i -> i % tokens < length(i / tokens) ? 1 : 0);
      return Map.of(
          "input_ids",
          Data.integers(mask.length, 0),
          "attention_mask",
          mask,
          "token_type_ids",
          new long[mask.length]);
    }
  }

  /** Pools on the device. */
  static final class Ortbind implements Side {
    private final OrtIoBinding binding;
    private final OrtDeviceTensor means;

    Ortbind(Settings settings) {
      var batch = new Sentences(settings);
      var builder = Sessions.builder(settings.path("model"), settings);
      binding = new OrtIoBinding(builder.reduce("mean", OrtReduction.of(STATES).mean()).open());
      for (var input : batch.inputs().entrySet()) {
        binding.bindInput(
            input.getKey(), OrtDeviceTensor.of(input.getValue(), batch.rows(), batch.tokens()));
      }
      means =
          OrtDeviceTensor.of(new float[batch.rows() * batch.width()], batch.rows(), batch.width());
      binding.bindOutput("mean", means);
    }

    @Override
    public void step() {
      binding.run();
    }

    @Override
    public float[] result() {
      return means.toFloatArray();
    }
  }

  /** The official binding at its best: direct buffers, a pinned output, and a loop in Java. */
  static final class Official implements Side {
    private final Sentences batch;
    private final OrtSession session;
    private final Map<String, OnnxTensor> inputs = new HashMap<>();
    private final Map<String, OnnxTensor> outputs;
    private final FloatBuffer states;
    private final float[] means;

    Official(Settings settings) throws OrtException {
      batch = new Sentences(settings);
      session = Sessions.official(settings, "model");
      OrtEnvironment environment = OrtEnvironment.getEnvironment();
      long[] shape = {batch.rows(), batch.tokens()};
      for (var input : batch.inputs().entrySet()) {
        inputs.put(
            input.getKey(),
            OnnxTensor.createTensor(environment, Data.direct(input.getValue()), shape));
      }
      means = new float[batch.rows() * batch.width()];
      states = Data.direct(new float[means.length * batch.tokens()]);
      long[] ofStates = {batch.rows(), batch.tokens(), batch.width()};
      outputs = Map.of(STATES, OnnxTensor.createTensor(environment, states, ofStates));
    }

    @Override
    public void step() throws OrtException {
      session.run(inputs, outputs).close();
      Arrays.fill(means, 0);
      int width = batch.width();
      for (int row = 0; row < batch.rows(); row++) {
        float share = 1f / batch.length(row);
        for (int token = 0; token < batch.length(row); token++) {
          int start = (row * batch.tokens() + token) * width;
          for (int i = 0; i < width; i++) {
            means[row * width + i] += share * states.get(start + i);
          }
        }
      }
    }

    @Override
    public float[] result() {
      return means.clone();
    }
  }
}
