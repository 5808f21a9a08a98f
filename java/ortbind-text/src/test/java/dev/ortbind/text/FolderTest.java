package dev.ortbind.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.djl.util.Utils;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

@Tag("cpu")
final class FolderTest extends TextTest {
  static final List<String> NEEDED =
      List.of(
          "tokenizer.json", "modules.json", "sentence_bert_config.json", "1_Pooling/config.json");
  static final List<String> FILES =
      List.of("model.onnx", "tokenizer.json", "config.json", "modules.json", NEEDED.getLast());

  private static final String MEAN = "{\n\"pooling_mode_mean_tokens\": true\n}\n";

  private final TinyFolder folder;

  FolderTest(@TempDir Path path) throws IOException {
    folder = TinyFolder.of(path.resolve("déjà vu"), "token_vectors").withSteps(MEAN);
  }

  @ParameterizedTest
  @FieldSource("NEEDED")
  void aMissingFileIsNamed(String file) throws IOException {
    Files.delete(folder.path().resolve(file));
    assertRefused(this::open, file, "is missing");
  }

  @ParameterizedTest
  @FieldSource("FILES")
  void aDamagedFileIsNamed(String file) throws IOException {
    Path path = folder.path().resolve(file);
    byte[] whole = Files.readAllBytes(path);
    Files.write(path, Arrays.copyOf(whole, whole.length / 2));
    assertRefused(this::open, path.toString());
    for (String text : List.of("", "<html>", "version https://git-lfs.github.com/spec/v1\n")) {
      Files.writeString(path, text);
      assertRefused(this::open, path.toString());
    }
  }

  @Test
  void aMissingFolderOrModelIsNamed() throws IOException {
    assertRefused(() -> OrtEmbedder.builder(Path.of("absent")).open(), "absent is missing");
    Files.delete(folder.path().resolve("model.onnx"));
    assertRefused(this::open, "model.onnx");
  }

  @Test
  void filesAsWindowsSavesThemGiveTheSameVector() throws IOException {
    for (String file : FILES.subList(1, FILES.size())) {
      String text = Files.readString(folder.path().resolve(file));
      folder.with(file, "\uFEFF" + text.replace("\n", "\r\n"));
    }
    assertOpens(folder.embedder());
  }

  @Test
  void amongSeveralModelsTheUserChooses() throws IOException {
    Files.delete(folder.path().resolve("model.onnx"));
    folder.withModel("onnx/a.onnx", "token_vectors");
    assertOpens(folder.embedder());
    folder.withModel("onnx/b.onnx", "token_sum");
    assertRefused(this::open, "a.onnx", "b.onnx", "onnxFile");
    assertOpens(folder.embedder().onnxFile("onnx/a.onnx"));
  }

  @Test
  void aStepThatIsNotKnownIsRefused() throws IOException {
    folder.withSteps(MEAN, "Dense", "Normalize");
    assertRefused(this::open, "modules.json", "Dense");
    folder.withSteps("{\"pooling_mode_max_tokens\": true}");
    assertRefused(this::open, "config.json", "max_tokens");
    folder.withSteps("{\"pooling_mode_mean_tokens\": true, \"include_prompt\": false}");
    assertRefused(() -> folder.embedder().queryPrompt("w4 ").open(), "leaves prompts out");
  }

  @Test
  void theLongestInputIsReadOrAskedFor() throws IOException {
    assertRefused(() -> folder.embedder().maxTokens(9).open(), "config.json", "8");
    Files.delete(folder.path().resolve("config.json"));
    assertRefused(this::open, "set maxTokens");
    folder.with("sentence_bert_config.json", "{\"max_seq_length\": 5}");
    try (var embedder = folder.embedder().open()) {
      assertThat(embedder.maxTokens()).isEqualTo(5);
    }
  }

  @Test
  void settingsThatContradictTheTokenizerAreRefused() throws IOException {
    String json = Files.readString(folder.path().resolve("tokenizer.json"));
    String cased = "{\"normalizer\": {\"type\": \"BertNormalizer\", \"lowercase\": false,";
    String rest = " \"clean_text\": true, \"handle_chinese_chars\": true},";
    folder.with("tokenizer.json", cased + rest + json.substring(1));
    folder.with("tokenizer_config.json", "{\"do_lower_case\": false}");
    assertOpens(folder.embedder());
    folder.with("tokenizer_config.json", "{\"do_lower_case\": true}");
    assertRefused(this::open, "tokenizer_config.json", "do_lower_case");

    folder.with("tokenizer.json", json.replaceFirst("\"post_processor.*", ""));
    folder.with("tokenizer_config.json", "{\"add_eos_token\": true}");
    assertRefused(this::open, "add_eos_token");
  }

  @Test
  void aModelOpensFromAJar(@TempDir Path scratch) throws IOException {
    Path jar = scratch.resolve("models.jar");
    try (FileSystem inside = FileSystems.newFileSystem(jar, Map.of("create", "true"))) {
      TinyFolder.of(inside.getPath("/models/tiny"), "token_vectors").withSteps(MEAN);
    }
    try (var loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, null)) {
      assertOpens(OrtEmbedder.builder(loader, "models/tiny"));
      assertRefused(() -> OrtEmbedder.builder(loader, "other").open(), "other/tokenizer.json");
    }
  }

  @Test
  void djlIsTakenOfflineByTheModuleItself() {
    open();
    assertThat(Utils.isOfflineMode()).isTrue();
    assertThat(System.getProperty("OPT_OUT_TRACKING")).isEqualTo("true");
    assertThat(System.getProperty("RUST_FLAVOR")).isEqualTo("cpu");
  }

  private void open() {
    folder.embedder().open().close();
  }

  private static void assertOpens(OrtEmbedder.Builder builder) {
    try (var embedder = builder.open()) {
      assertThat(embedder.embed("w4 w5")).containsExactly(new float[] {3, 1, 11.5f}, within(1e-5f));
    }
  }
}
