package dev.ortbind.langchain4j;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.embedding.onnx.allminilml6v2.AllMiniLmL6V2EmbeddingModel;
import dev.ortbind.text.OrtEmbedder;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** An application that has, or had, LangChain4j's own in-process model. */
final class MovingOverTest {
  private static final List<TextSegment> TEXTS =
      Stream.of("How do I bake bread?", "Zürich is a city", "the sky is blue today ".repeat(60))
          .map(TextSegment::from)
          .toList();

  @Test
  void anIndexOfItsOwnModelStaysValid() {
    List<Embedding> theirs = new AllMiniLmL6V2EmbeddingModel().embedAll(TEXTS).content();
    try (var fromTheHub = OrtEmbedder.builder(Models.file("ALL_MINILM")).maxTokens(128).open();
        var fromItsJar = fromItsJar()) {
      for (OrtEmbedder embedder : List.of(fromTheHub, fromItsJar)) {
        List<Embedding> ours = new OrtEmbeddingModel(embedder).embedAll(TEXTS).content();
        for (int i = 0; i < TEXTS.size(); i++) {
          assertThat(ours.get(i).vector()).containsExactly(theirs.get(i).vector(), within(1e-5f));
        }
      }
    }
  }

  @Test
  void anOlderOnnxRuntimeJarGetsAMessageThatSaysWhatToChange() throws Exception {
    String classPath = Models.file("TOO_OLD_JAR") + File.pathSeparator + classPath();
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    var command =
        new ProcessBuilder(java.toString(), "-cp", classPath, Application.class.getName());
    command.environment().remove("ORTBIND_ONNXRUNTIME");
    Process application = command.redirectErrorStream(true).start();
    assertThat(new String(application.getInputStream().readAllBytes(), UTF_8))
        .contains("1.22", "1.23", "com.microsoft.onnxruntime:onnxruntime");
    assertThat(application.waitFor()).isEqualTo(1);
  }

  static final class Application {
    private Application() {}

    public static void main(String[] arguments) {
      fromItsJar().close();
    }
  }

  private static String classPath() {
    return System.getProperty("java.class.path");
  }

  private static OrtEmbedder fromItsJar() {
    return OrtEmbedder.builder(MovingOverTest.class.getClassLoader(), "")
        .onnxFile("all-minilm-l6-v2.onnx")
        .tokenizerFile("all-minilm-l6-v2-tokenizer.json")
        .open();
  }
}
