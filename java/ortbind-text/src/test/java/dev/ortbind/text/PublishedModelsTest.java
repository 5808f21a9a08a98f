package dev.ortbind.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.gson.annotations.SerializedName;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Against sentence-transformers on PyTorch. A software driver gets only the first few texts. */
final class PublishedModelsTest extends TextTest {
  private static final int MOST_TEXTS = ON_CPU ? Integer.MAX_VALUE : 4;

  private record Vectors(
      @SerializedName("max_tokens") int maxTokens,
      List<String> texts,
      List<List<Float>> vectors,
      String prompt,
      List<List<Float>> prompted) {}

  private record Pair(String query, String document, float score) {}

  @Test
  void allMiniLmGivesTheVectorsOfSentenceTransformers() {
    assertEmbeds("ALL_MINILM");
  }

  @ParameterizedTest
  @ValueSource(strings = {"E5_SMALL", "MULTILINGUAL_MINILM"})
  @Tag("more-models")
  void soDoOtherModels(String name) {
    assertEmbeds(name);
  }

  @Test
  @Tag("cpu")
  void aLoneSurrogateIsReadAsAReplacementCharacter() {
    try (var embedder = OrtEmbedder.builder(file("ALL_MINILM")).open()) {
      float[][] vectors = embedder.embed(List.of("a \uD83D b 🙂", "a \uFFFD b 🙂", "a b"));
      assertThat(vectors[0]).containsExactly(vectors[1], within(1e-5f)).isNotEqualTo(vectors[2]);
    }
  }

  @Test
  void msMarcoGivesTheScoresOfItsCrossEncoder() {
    List<Pair> pairs = List.of(reference("MS_MARCO", Pair[].class));
    try (var reranker = OrtReranker.builder(file("MS_MARCO")).device(DEVICE).open()) {
      var scores =
          pairs.stream()
              .limit(MOST_TEXTS)
              .map(p -> reranker.submit(p.query(), p.document()))
              .toList();
      assertThat(scores).isNotEmpty();
      for (int i = 0; i < scores.size(); i++) {
        assertThat(scores.get(i).join().value())
            .as("pair %d", i)
            .isCloseTo(pairs.get(i).score(), within(1e-4f));
      }
    }
  }

  private static void assertEmbeds(String name) {
    Vectors python = reference(name, Vectors.class);
    List<String> texts = python.texts().stream().limit(MOST_TEXTS).toList();
    try (var embedder =
        OrtEmbedder.builder(file(name)).device(DEVICE).documentPrompt(python.prompt()).open()) {
      assertThat(embedder.maxTokens()).isEqualTo(python.maxTokens());
      assertEqual(embedder.embed(texts), python.vectors(), texts);
      assertEqual(embedder.embedDocuments(texts), python.prompted(), texts);
      assertThat(embedder.statistics().unpaddedBecause()).isEmpty();
      assertThat(embedder.statistics().unbatchedBecause()).isEmpty();
    }
  }

  private static void assertEqual(float[][] found, List<List<Float>> expected, List<String> texts) {
    assertThat(found.length).isPositive().isEqualTo(texts.size());
    for (int i = 0; i < found.length; i++) {
      assertThat(found[i])
          .as(texts.get(i))
          .containsExactly(expected.get(i).toArray(Float[]::new), within(1e-4f));
    }
  }
}
