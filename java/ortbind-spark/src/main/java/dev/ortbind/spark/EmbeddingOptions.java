package dev.ortbind.spark;

import dev.ortbind.OrtBindException;
import dev.ortbind.OrtBindException.Code;
import dev.ortbind.text.OrtEmbedder;
import dev.ortbind.text.OrtLongText;
import dev.ortbind.text.OrtPooling;
import dev.ortbind.text.OrtTextKind;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;

/**
 * The settings of an embedder as text. Only this class and {@link TextStream} need ortbind-text.
 */
record EmbeddingOptions(Map<String, String> values) implements Serializable {
  static final String ONNX_FILE = "onnxFile";

  private static final String KEYS =
      "dimensions, kind, longText, maxTokens, normalize, onnxFile, output, pooling and prompt";

  private enum Flag {
    TRUE,
    FALSE
  }

  /** Opens the model on the driver's CPU, which checks it and these options. */
  int dimensions(Path folder) {
    try (var embedder = builder(folder).session(session -> session.intraOpThreads(1)).open()) {
      return embedder.dimensions();
    }
  }

  OrtTextKind kind() {
    return choice(OrtTextKind.class, values.getOrDefault("kind", "plain"));
  }

  OrtEmbedder.Builder builder(Path folder) {
    OrtEmbedder.Builder builder = OrtEmbedder.builder(folder);
    values.forEach(
        (key, value) -> {
          try {
            set(builder, key, value);
          } catch (IllegalArgumentException failure) {
            throw new OrtBindException(
                Code.INVALID_ARGUMENT,
                "the embedding option %s cannot be \"%s\"".formatted(key, value));
          }
        });
    return builder;
  }

  private void set(OrtEmbedder.Builder builder, String key, String value) {
    switch (key) {
      case "dimensions" -> builder.dimensions(Integer.parseInt(value));
      case "kind" -> choice(OrtTextKind.class, value);
      case "longText" -> builder.longText(choice(OrtLongText.class, value));
      case "maxTokens" -> builder.maxTokens(Integer.parseInt(value));
      case "normalize" -> builder.normalize(choice(Flag.class, value) == Flag.TRUE);
      case ONNX_FILE -> builder.onnxFile(value);
      case "output" -> builder.output(value);
      case "pooling" -> builder.pooling(choice(OrtPooling.class, value));
      case "prompt" -> builder.prompt(value).queryPrompt(value).documentPrompt(value);
      default ->
          throw new OrtBindException(
              Code.INVALID_ARGUMENT, "there is no embedding option " + key + "; there are " + KEYS);
    }
  }

  private static <E extends Enum<E>> E choice(Class<E> type, String value) {
    return Enum.valueOf(type, value.toUpperCase(Locale.ROOT));
  }
}
