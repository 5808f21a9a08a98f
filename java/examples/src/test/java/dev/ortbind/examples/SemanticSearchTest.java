package dev.ortbind.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.djl.util.Utils;
import dev.ortbind.OrtNativeLibrary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("cpu")
final class SemanticSearchTest extends ExampleTest {
  private static final Path MODEL = file("MINILM");

  private record Embedding(String text, List<Float> vector) {}

  private record Reference(List<Embedding> samples, List<Embedding> awkward) {}

  private final Reference python = reference("MINILM", Reference.class);

  @Test
  @Tag("device")
  void embeddingsEqualPythonsAcrossBatchesOfChangingShape() throws IOException {
    // More than one batch, but few enough for a software driver.
    assertEmbeds(ON_CPU ? python.samples() : python.samples().subList(0, 18));
  }

  @Test
  void embeddingsEqualPythonsForOtherScriptsAndExtremeLengths() throws IOException {
    assertEmbeds(python.awkward());
  }

  @Test
  void aLineLongerThanTheModelTakesIsCut() throws IOException {
    Embedding longest = python.awkward().getLast();
    assertEmbeds(List.of(new Embedding(longest.text().repeat(3), longest.vector())));
  }

  @Test
  void printsTheNearestLineOfTheUsersFileFirst(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("notes.txt");
    Files.writeString(file, "\uFEFFThe dog barks.\r\n\r\n  Pay the rent.  \r\nBoil the pasta.");
    Outcome outcome = run(new SemanticSearch(), "--model", MODEL, "--query", "a puppy", file);
    assertThat(outcome.errors()).isEmpty();
    assertThat(outcome.output().lines().toList().get(1)).endsWith("  The dog barks.");
    assertThat(outcome.output())
        .contains("3 lines", "Latency:")
        .containsPattern("Device: +cpu")
        .containsPattern("Bytes moved: 0 to the device, 0 from it, 0 on it, [1-9]");
  }

  @Test
  void refusesAFileThatIsNotText(@TempDir Path folder) throws IOException {
    Path blank = Files.writeString(folder.resolve("blank.txt"), " \n\n");
    Path binary = Files.write(folder.resolve("binary"), new byte[] {'a', -1, -2});
    search(blank).assertRefused("blank.txt", "no text");
    search(binary).assertRefused("binary", "UTF-8");
    search(folder).assertRefused("is a folder");
    search(folder.resolve("absent.txt")).assertRefused("no file", "absent.txt");
  }

  @Test
  void refusesADeviceOrModelThatIsNotThere(@TempDir Path folder) {
    runOn("abacus", new SemanticSearch(), "--model", MODEL).assertRefused("abacus");
    run(new SemanticSearch(), "--model", folder).assertRefused("model.onnx");
  }

  @Test
  void theTokenizerTakesDjlOfflineByItself() throws IOException {
    Tokenizer.verbatim(MODEL).close();
    assertThat(Utils.isOfflineMode()).isTrue();
    assertThat(System.getProperty("OPT_OUT_TRACKING")).isEqualTo("true");
    assertThat(System.getProperty("RUST_FLAVOR")).isEqualTo("cpu");
  }

  private static Outcome search(Path file) {
    return run(new SemanticSearch(), "--model", MODEL, file);
  }

  private static void assertEmbeds(List<Embedding> expected) throws IOException {
    try (var session = open(MODEL.resolve("onnx/model.onnx"));
        var tokenizer = Tokenizer.forSentences(MODEL, SentenceEmbedder.MAX_TOKENS);
        var embedder = new SentenceEmbedder(session, tokenizer)) {
      long allocations = OrtNativeLibrary.allocations();
      List<float[]> vectors = embedder.embed(expected.stream().map(Embedding::text).toList());
      assertThat(OrtNativeLibrary.allocations()).isEqualTo(allocations);
      assertThat(vectors).isNotEmpty().hasSameSizeAs(expected);
      for (int i = 0; i < vectors.size(); i++) {
        assertThat(vectors.get(i))
            .as(expected.get(i).text())
            .containsExactly(expected.get(i).vector().toArray(Float[]::new), within(1e-5f));
      }
    }
  }
}
