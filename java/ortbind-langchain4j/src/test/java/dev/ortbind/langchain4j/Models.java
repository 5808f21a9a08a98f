package dev.ortbind.langchain4j;

import dev.ortbind.text.OrtChat;
import dev.ortbind.text.OrtEmbedder;
import java.nio.file.Path;
import java.util.Objects;

/** The models that tools/dev/suites/frameworks.py provides. These stay open for all tests. */
final class Models {
  static final OrtEmbedder EMBEDDER =
      OrtEmbedder.builder(file("ALL_MINILM")).prompt("text: ").queryPrompt("query: ").open();
  static final OrtChat CHAT =
      OrtChat.builder(file("DECODER"))
          .maxTokens(160)
          .generator(settings -> settings.maxSequences(4))
          .open();

  private Models() {}

  static Path file(String name) {
    return Path.of(
        Objects.requireNonNull(System.getenv("ORTBIND_TEST_" + name), "use ./dev test frameworks"));
  }
}
