package dev.ortbind.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtBatcher;
import dev.ortbind.OrtDeviceTensor;
import dev.ortbind.OrtReduction;
import dev.ortbind.OrtRunResult;
import dev.ortbind.text.OrtTokenizer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** MiniLM, pooled and normalised on the device, against Python's pooling of each sentence alone. */
@Tag("cpu")
@Tag("device")
final class ReducedEmbeddingTest extends ExampleTest {
  private static final Path MODEL = file("MINILM");
  private static final int WIDTH = 384;

  private record Embedding(String text, List<Float> vector) {}

  private record Reference(List<Embedding> samples) {}

  // Few enough for a software driver.
  private final List<Embedding> python =
      reference("MINILM", Reference.class).samples().subList(0, ON_CPU ? 24 : 4);

  @Test
  void aPaddedBatchGivesPythonsEmbeddings() {
    List<long[]> sentences = tokenize();
    try (IoBindingSession session = openReducing();
        OrtRunResult result =
            call(sentences, inputs -> session.runWithBinding(inputs, List.of()))) {
      assertThat(result.get("embedding").shape()).containsExactly(sentences.size(), WIDTH);
      for (int row = 0; row < sentences.size(); row++) {
        assertRow(result, row, python.get(row));
      }
    }
  }

  @Test
  void eachCallerOfABatcherGetsPythonsEmbedding() {
    List<long[]> sentences = tokenize();
    try (IoBindingSession session = openReducing();
        OrtBatcher batcher =
            OrtBatcher.builder(session)
                .padding("input_ids", 0)
                .padding("attention_mask", 0)
                .padding("token_type_ids", 0)
                .adaptive(false)
                .build()) {
      batcher.pause();
      var futures = sentences.stream().map(one -> call(List.of(one), batcher::submit)).toList();
      batcher.resume();
      for (int i = 0; i < futures.size(); i++) {
        try (OrtRunResult result = futures.get(i).join()) {
          assertRow(result, 0, python.get(i));
        }
      }
      assertThat(batcher.statistics().batchRows().count()).isEqualTo(1);
      assertThat(batcher.statistics().retriedBatches()).isZero();
    }
  }

  private static IoBindingSession openReducing() {
    return IoBindingSession.builder(MODEL.resolve("onnx/model.onnx"))
        .device(DEVICE)
        .reduce("embedding", OrtReduction.of("last_hidden_state").mean().normalize())
        .open();
  }

  private List<long[]> tokenize() {
    try (var tokenizer = OrtTokenizer.open(MODEL)) {
      List<long[]> sentences =
          python.stream().map(Embedding::text).map(tokenizer::encodeForModel).toList();
      assertThat(sentences.stream().map(tokens -> tokens.length).distinct()).hasSizeGreaterThan(1);
      return sentences;
    }
  }

  /** Lends an action the model's inputs for some sentences, padded to the longest. */
  private static <T> T call(List<long[]> rows, Function<Map<String, OrtDeviceTensor>, T> action) {
    int length = rows.stream().mapToInt(tokens -> tokens.length).max().orElseThrow();
    long[] tokens = new long[rows.size() * length];
    long[] real = new long[tokens.length];
    for (int row = 0; row < rows.size(); row++) {
      System.arraycopy(rows.get(row), 0, tokens, row * length, rows.get(row).length);
      Arrays.fill(real, row * length, row * length + rows.get(row).length, 1);
    }
    try (var ids = OrtDeviceTensor.of(tokens, rows.size(), length);
        var mask = OrtDeviceTensor.of(real, rows.size(), length);
        var types = OrtDeviceTensor.of(new long[tokens.length], rows.size(), length)) {
      return action.apply(
          Map.of("input_ids", ids, "attention_mask", mask, "token_type_ids", types));
    }
  }

  private static void assertRow(OrtRunResult result, int row, Embedding expected) {
    float[] vector = new float[WIDTH];
    result.get("embedding").copyTo((long) row * WIDTH, vector);
    assertThat(vector)
        .as(expected.text())
        .containsExactly(expected.vector().toArray(Float[]::new), within(1e-5f));
  }
}
