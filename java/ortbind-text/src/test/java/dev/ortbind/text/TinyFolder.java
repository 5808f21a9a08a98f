package dev.ortbind.text;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A folder for a model of tests/models/text.py that takes 8 tokens. [CLS] is 1, [SEP] is 2 and an
 * unknown word 3. The words "w4" to "w16" are their numbers, and the model has no token 16.
 */
record TinyFolder(Path path) {
  static TinyFolder of(Path path, String model) throws IOException {
    String words =
        IntStream.rangeClosed(4, 16)
            .mapToObj(id -> "\"w" + id + "\": " + id)
            .collect(Collectors.joining(", "));
    String tokenizer =
        """
        {"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "WhitespaceSplit"},
         "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
         "model": {"type": "WordLevel", "unk_token": "[UNK]",
                   "vocab": {"[PAD]": 0, "[CLS]": 1, "[SEP]": 2, "[UNK]": 3, %s}}}
        """
            .formatted(words);
    return new TinyFolder(path)
        .with("tokenizer.json", tokenizer)
        .with("config.json", "{\"max_position_embeddings\": 8}")
        .withModel("model.onnx", model);
  }

  TinyFolder with(String file, String text) throws IOException {
    Files.writeString(place(file), text);
    return this;
  }

  TinyFolder withModel(String file, String model) throws IOException {
    Path source = TextTest.file("MODELS").resolve(model + ".onnx");
    Files.copy(source, place(file), StandardCopyOption.REPLACE_EXISTING);
    return this;
  }

  /** Lists steps as sentence-transformers does, after the transformer and the pooling. */
  TinyFolder withSteps(String pooling, String... more) throws IOException {
    var steps = new StringBuilder("[" + step("Transformer", "") + step("Pooling", "1_Pooling"));
    for (String name : more) {
      steps.append(step(name, "2_" + name));
    }
    steps.setCharAt(steps.length() - 1, ']');
    return with("sentence_bert_config.json", "{}")
        .with("modules.json", steps.toString())
        .with("1_Pooling/config.json", pooling);
  }

  OrtEmbedder.Builder embedder() {
    return OrtEmbedder.builder(path).device(TextTest.DEVICE);
  }

  private static String step(String name, String path) {
    return "{\"type\": \"sentence_transformers.models.%s\", \"path\": \"%s\"},"
        .formatted(name, path);
  }

  private Path place(String file) throws IOException {
    Path place = path.resolve(file);
    Files.createDirectories(place.getParent());
    return place;
  }
}
