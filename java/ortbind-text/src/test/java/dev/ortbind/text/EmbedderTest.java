package dev.ortbind.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.ortbind.OrtDevices;
import dev.ortbind.OrtTransfers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Token t has the vector (t, 1, t * t). */
final class EmbedderTest extends TextTest {
  private static final String TOO_LONG = "w4 w5 w6 w7 w8 w9 w10 w11";

  private final TinyFolder folder;

  EmbedderTest(@TempDir Path path) throws IOException {
    folder = TinyFolder.of(path, "token_vectors");
  }

  @Test
  void withNoSettingsItTakesTheNormalisedMeanAndSaysSo() {
    try (var embedder = folder.embedder().open()) {
      assertClose(embedder.embed("w4 w5"), unit(mean(1, 4, 5, 2)));
      assertThat(embedder.toString()).contains("mean pooling (the default", "3 dimensions");
      assertThat(embedder.maxTokens()).isEqualTo(8);
    }
  }

  @Test
  void itPoolsAsTheFolderSaysUnlessTheUserChooses() throws IOException {
    folder.withSteps("{\"pooling_mode_cls_token\": true, \"pooling_mode_mean_tokens\": false}");
    try (var first = folder.embedder().open();
        var last = folder.embedder().pooling(OrtPooling.LAST).normalize(true).open()) {
      assertThat(first.toString()).doesNotContain("default");
      List<String> texts = List.of("w4", "w5 w6 w7");
      Arrays.stream(first.embed(texts)).forEach(vector -> assertClose(vector, mean(1)));
      Arrays.stream(last.embed(texts)).forEach(vector -> assertClose(vector, unit(mean(2))));
    }
  }

  @Test
  void aModelThatPoolsByItselfIsTakenAsItIs() throws IOException {
    folder.withModel("model.onnx", "token_vectors_pooled");
    try (var embedder = folder.embedder().open()) {
      assertClose(embedder.embed("w4 w5"), new float[] {12, 4, 46});
    }
  }

  @Test
  void oneThatNormalisesTooStaysNormalisedWhenSplitOrShortened() throws IOException {
    folder.withModel("model.onnx", "token_vectors_normalized");
    try (var embedder = folder.embedder().dimensions(2).longText(OrtLongText.SPLIT).open()) {
      assertClose(embedder.embed("w4 w5"), unit(new float[] {12, 4}));
      assertThat(OrtEmbedding.hasUnitLength(embedder.embed(TOO_LONG))).isTrue();
    }
    assertRefused(() -> raw().open(), "normalises by itself");
  }

  @Test
  void queriesAndDocumentsGetTheirPrompts() throws IOException {
    folder.with(
        "config_sentence_transformers.json",
        "{\"prompts\": {\"query\": \"w9 \", \"passage\": \"w8 \"}}");
    try (var embedder = raw().open();
        var own = raw().queryPrompt("w7 ").open()) {
      assertClose(embedder.embed("w4"), mean(1, 4, 2));
      assertClose(embedder.embedQuery("w4"), mean(1, 9, 4, 2));
      assertClose(embedder.embedDocuments(List.of("w4"))[0], mean(1, 8, 4, 2));
      assertClose(own.embedQuery("w4"), mean(1, 7, 4, 2));
    }
  }

  @Test
  void aShortenedVectorIsNormalisedAgain() {
    try (var embedder = folder.embedder().dimensions(2).open()) {
      assertClose(embedder.embed("w4 w5"), unit(new float[] {3, 1}));
    }
    assertRefused(() -> folder.embedder().dimensions(4).open(), "from 1 to 3");
  }

  @Test
  void aCutIsReported() {
    try (var embedder = raw().open()) {
      OrtEmbedding embedding = embedder.submit(TOO_LONG).join();
      assertClose(embedding.vector(), mean(1, 4, 5, 6, 7, 8, 9, 2));
      assertThat(embedding.truncatedTokens()).isEqualTo(2);
      assertThat(embedder.submit("w4 w5 w6 w7 w8 w9").join().truncatedTokens()).isZero();
      assertThat(embedder.truncatedTexts()).isEqualTo(1);
    }
  }

  @Test
  void theVectorsOfASplitTextAreWeightedByTheirTokens() {
    try (var embedder = raw().longText(OrtLongText.SPLIT).prompt("w15 ").open()) {
      float[] start = mean(1, 15, 4, 5, 6, 7, 8, 2);
      float[] end = mean(1, 15, 9, 10, 11, 2);
      float[] expected = new float[3];
      for (int i = 0; i < 3; i++) {
        expected[i] = (5 * start[i] + 3 * end[i]) / 8;
      }
      assertClose(embedder.embed(TOO_LONG), expected);
      assertThat(embedder.truncatedTexts()).isZero();
    }
  }

  @Test
  void aRefusedTextFailsAloneAndAListNamesIt() {
    try (var embedder = raw().longText(OrtLongText.REFUSE).open()) {
      var futures = Stream.of("w4", TOO_LONG, "").map(embedder::submit).toList();
      assertClose(futures.get(0).join().vector(), mean(1, 4, 2));
      assertThatThrownBy(futures.get(1)::join).hasMessageContaining("has 10 tokens");
      assertClose(futures.get(2).join().vector(), mean(1, 2));
      assertRefused(() -> embedder.embed(List.of("w4", TOO_LONG)), "index 1", "takes 8");
    }
  }

  /** Other devices' Gather does not notice such an id. */
  @Test
  @Tag("cpu")
  void aTextOnWhichTheModelFailsDoesNotFailItsBatch() {
    try (var embedder = raw().open()) {
      List<CompletableFuture<OrtEmbedding>> futures =
          IntStream.range(0, 200).mapToObj(i -> embedder.submit(i == 150 ? "w16" : "w4")).toList();
      assertThatThrownBy(futures.get(150)::join).hasMessageContaining("16");
      assertThat(futures.stream().filter(each -> each.handle((v, e) -> e == null).join()))
          .hasSize(199);
    }
  }

  @Test
  void manyThreadsEachGetTheirOwnVectorAndOnlyItReachesTheHost() throws Exception {
    try (var embedder = raw().open();
        var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      List<Callable<float[]>> calls =
          IntStream.range(0, 300)
              .<Callable<float[]>>mapToObj(i -> () -> embedder.embed(text(i)))
              .toList();
      List<Future<float[]>> results = threads.invokeAll(calls);
      for (int i = 0; i < results.size(); i++) {
        assertClose(results.get(i).get(), expected(i));
      }
      OrtTransfers before = OrtDevices.transfers();
      embedder.embed("w4 w5 w6");
      assertThat(OrtDevices.transfers().minus(before).deviceToHostBytes())
          .isEqualTo(ON_CPU ? 0 : 3 * Float.BYTES);
    }
  }

  /** Run it with -Dtexts=1000000 for a longer stream. */
  @Test
  void aStreamKeepsItsOrderAndReadsOnlyAWindowAhead() {
    int count = Integer.getInteger("texts", ON_CPU ? 20_000 : 1_500);
    var read = new AtomicLong();
    var progress = new AtomicLong();
    Stream<String> texts =
        Stream.of(count)
            .flatMap(all -> IntStream.range(0, all).mapToObj(EmbedderTest::text))
            .peek(text -> read.incrementAndGet());
    try (var embedder = raw().open();
        var results = embedder.stream(texts, OrtTextKind.PLAIN, progress::set)) {
      Iterator<OrtEmbedding> each = results.iterator();
      for (int i = 0; i < count; i++) {
        assertClose(each.next().vector(), expected(i));
        assertThat(read.get()).isLessThanOrEqualTo(i + Pipeline.WINDOW);
      }
      assertThat(each.hasNext()).isFalse();
      assertThat(progress).hasValue(count);
    }
  }

  @Test
  void aResultDoesNotWaitForItsSourceAndTheSourcesFailureComesInItsTurn() {
    var seen = new CompletableFuture<String>();
    Stream<String> texts = Stream.of(0, 1).map(i -> i == 0 ? "w4" : seen.join());
    try (var embedder = raw().open();
        var results = embedder.stream(texts)) {
      Iterator<OrtEmbedding> each = results.iterator();
      assertClose(each.next().vector(), mean(1, 4, 2));
      seen.completeExceptionally(new IOException("the disk is gone"));
      assertThatThrownBy(each::next).hasMessageContaining("the disk is gone");
    }
  }

  @Test
  void aClosedEmbedderSaysSo() {
    var embedder = raw().open();
    embedder.close();
    embedder.close();
    assertThatThrownBy(() -> embedder.embed("w4"))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("closed");
  }

  private OrtEmbedder.Builder raw() {
    return folder.embedder().normalize(false);
  }

  private static String text(int index) {
    return ("w" + (4 + index % 11) + " ").repeat(1 + index % 5);
  }

  private static float[] expected(int index) {
    int[] tokens = new int[3 + index % 5];
    Arrays.fill(tokens, 4 + index % 11);
    tokens[0] = 1;
    tokens[1] = 2;
    return mean(tokens);
  }

  private static float[] mean(int... tokens) {
    float count = tokens.length;
    return new float[] {
      IntStream.of(tokens).sum() / count, 1, IntStream.of(tokens).map(t -> t * t).sum() / count
    };
  }

  private static float[] unit(float[] vector) {
    double length =
        Math.sqrt(IntStream.range(0, vector.length).mapToDouble(i -> vector[i] * vector[i]).sum());
    for (int i = 0; i < vector.length; i++) {
      vector[i] /= (float) length;
    }
    return vector;
  }

  private static void assertClose(float[] found, float[] expected) {
    assertThat(found).containsExactly(expected, within(1e-4f));
  }
}
