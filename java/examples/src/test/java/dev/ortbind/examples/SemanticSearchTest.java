package dev.ortbind.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.ortbind.text.OrtEmbedder;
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
  void embeddingsEqualPythonsAcrossBatchesOfChangingShape() {
    // More than one batch, but few enough for a software driver.
    assertEmbeds(ON_CPU ? python.samples() : python.samples().subList(0, 18));
  }

  @Test
  void embeddingsEqualPythonsForOtherScriptsAndExtremeLengths() {
    assertEmbeds(python.awkward());
  }

  @Test
  void aLineLongerThanTheModelTakesIsCut() {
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
  void aByteOrderMarkCrlfAndEmptyLinesChangeNothing(@TempDir Path folder) throws IOException {
    String text = "The GPU is idle.\nPay the rent.\nBoil the pasta.\n";
    String saved = "\uFEFF" + text.replace("\n", "\r\n\r\n");
    List<String> clean = matches(Files.writeString(folder.resolve("clean.txt"), text));
    assertThat(clean).hasSize(4).isEqualTo(matches(Files.writeString(folder.resolve("b"), saved)));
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
    run(new SemanticSearch(), "--model", folder).assertRefused("tokenizer.json");
  }

  private static List<String> matches(Path file) {
    return search(file).output().lines().takeWhile(line -> !line.isEmpty()).toList();
  }

  private static Outcome search(Path file) {
    return run(new SemanticSearch(), "--model", MODEL, file);
  }

  private static void assertEmbeds(List<Embedding> expected) {
    try (var embedder = OrtEmbedder.builder(MODEL).device(DEVICE).open()) {
      float[][] vectors = embedder.embed(expected.stream().map(Embedding::text).toList());
      assertThat(vectors.length).isPositive().isEqualTo(expected.size());
      for (int i = 0; i < vectors.length; i++) {
        assertThat(vectors[i])
            .as(expected.get(i).text())
            .containsExactly(expected.get(i).vector().toArray(Float[]::new), within(1e-5f));
      }
    }
  }
}
