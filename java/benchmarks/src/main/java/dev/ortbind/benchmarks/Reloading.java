package dev.ortbind.benchmarks;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtDeviceTensor;
import java.util.List;
import java.util.Map;

/** Loads a BERT model, runs it once and closes it. */
final class Reloading implements Side {
  private static final int TOKENS = 16;
  private static final String OUTPUT = "last_hidden_state";

  private final Settings settings;
  private float[] embedding = {};

  Reloading(Settings settings) {
    this.settings = settings;
  }

  @Override
  public void step() {
    try (IoBindingSession session = Sessions.open(settings.path("model"), settings);
        OrtDeviceTensor ids = OrtDeviceTensor.of(Data.integers(TOKENS, 0), 1, TOKENS);
        OrtDeviceTensor ones = OrtDeviceTensor.of(Data.integers(TOKENS, 1), 1, TOKENS);
        var result =
            session.runWithBinding(
                Map.of("input_ids", ids, "attention_mask", ones, "token_type_ids", ones),
                List.of(OUTPUT))) {
      embedding = result.get(OUTPUT).toFloatArray();
    }
  }

  @Override
  public float[] result() {
    return embedding;
  }
}
