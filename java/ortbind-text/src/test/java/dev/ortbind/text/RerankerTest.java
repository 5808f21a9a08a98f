package dev.ortbind.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The logit is the sum of the ids, to which [CLS] and two [SEP] add 5. */
final class RerankerTest extends TextTest {
  private static final String TOO_LONG = "w5 w5 w5 w5 w15 w15";

  private final TinyFolder folder;

  RerankerTest(@TempDir Path path) throws IOException {
    folder = TinyFolder.of(path, "token_sum");
  }

  @Test
  void scoresComeInTheOrderOfTheDocuments() {
    try (var reranker = logits().open()) {
      assertThat(reranker.score("w4", List.of("w9 w9", "", "w5"))).containsExactly(27, 9, 14);
    }
  }

  @Test
  void theDefaultIsTheSigmoid() {
    try (var reranker = OrtReranker.builder(folder.path()).device(DEVICE).open()) {
      assertThat((double) reranker.score("", "")).isCloseTo(1 / (1 + Math.exp(-5)), within(1e-6));
    }
  }

  @Test
  void aLongDocumentIsCutSplitOrRefused() {
    try (var cutting = logits().open();
        var splitting = logits().longText(OrtLongText.SPLIT).open();
        var refusing = logits().longText(OrtLongText.REFUSE).open()) {
      assertThat(cutting.submit("w4", TOO_LONG).join()).isEqualTo(new OrtScore(29, 8, 2));
      assertThat(splitting.submit("w4", TOO_LONG).join()).isEqualTo(new OrtScore(39, 14, 0));
      assertRefused(() -> refusing.score("w4", TOO_LONG), "10 tokens");
    }
  }

  @Test
  void anotherKindOfModelIsRefused() throws IOException {
    assertRefused(() -> folder.embedder().open(), "logits");
    folder.withModel("model.onnx", "token_vectors");
    assertRefused(() -> logits().open(), "one number");
  }

  private OrtReranker.Builder logits() {
    return OrtReranker.builder(folder.path()).device(DEVICE).sigmoid(false);
  }
}
