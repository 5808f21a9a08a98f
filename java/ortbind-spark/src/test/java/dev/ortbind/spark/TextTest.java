package dev.ortbind.spark;

import static dev.ortbind.OrtBindException.Code.INVALID_ARGUMENT;
import static dev.ortbind.OrtBindException.Code.INVALID_MODEL;
import static dev.ortbind.OrtBindException.Code.TYPE_MISMATCH;
import static dev.ortbind.OrtBindException.Code.UNKNOWN_NAME;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The words a, b and c are the tokens 2, 4 and 6, and token t has the vector (t, 1, t * t). */
@Tag("kernels")
class TextTest extends LocalTest {
  private final Path folder;

  TextTest(@TempDir Path parent) throws IOException {
    folder = parent.resolve("tiny model");
    Files.createDirectories(folder.resolve("onnx"));
    Files.copy(Fixtures.file("token_vectors.onnx"), folder.resolve("onnx/model.onnx"));
    Files.writeString(folder.resolve("onnx/model_int8.onnx"), "another variant");
    Files.writeString(folder.resolve("config.json"), "{\"max_position_embeddings\": 4}");
    Files.writeString(
        folder.resolve("tokenizer.json"),
        """
        {"added_tokens": [], "pre_tokenizer": {"type": "WhitespaceSplit"},
         "model": {"type": "WordLevel", "unk_token": "a", "vocab": {"a": 2, "b": 4, "c": 6}}}
        """);
  }

  @Test
  void eachTextGetsItsEmbeddingInOrderAndANullStaysNull() {
    Dataset<Row> texts = range(1200, "array('a b', null, 'c')[id % 3] review");

    Dataset<Row> result = load(embedder().input("text", "review")).transform(texts);

    String[] expected = {"[3.0,1.0,10.0]", "null", "[6.0,1.0,36.0]"};
    var found = json(result, "embedding");
    assertThat(found).hasSize(1200);
    for (int i = 0; i < found.size(); i++) {
      assertThat(found.get(i)).isEqualTo(expected[i % 3]);
    }
  }

  @Test
  void aSavedStageHasTheFilesThatItNeedsAndItsOptions(@TempDir Path saved) throws IOException {
    try (var stage = new OrtTransformer().setModelPath(folder.toString())) {
      stage.setEmbeddingOption("pooling", "last").setEmbeddingOption("normalize", "false");
      stage.setVectorOutput("embedding", "features").write().overwrite().save(saved.toString());
    }
    Files.delete(folder.resolve("tokenizer.json"));

    try (var stage = OrtTransformer.load(saved.toString())) {
      assertThat(stage.transform(table("text", "('a b')")).first().get(1))
          .isEqualTo(Vectors.dense(4, 1, 16));
    }
    assertThat(saved.resolve("files/model/tiny model/onnx/model.onnx")).exists();
    assertThat(saved.resolve("files/model/tiny model/onnx/model_int8.onnx")).doesNotExist();
  }

  @Test
  void mistakesAreNamed() throws IOException {
    assertRefused(() -> load(embedder().embeddingOption("pool", "x")), INVALID_ARGUMENT, "pooling");
    assertRefused(() -> load(embedder().embeddingOption("kind", "x")), INVALID_ARGUMENT, "kind");
    assertRefused(() -> load(embedder().output("y", "z")), UNKNOWN_NAME, "embedding");
    OrtSparkModel model = load(embedder().embeddingOption("longText", "refuse"));
    assertRefused(() -> model.transform(range(1, "id text")), TYPE_MISMATCH, "bigint");
    assertJobFails(model.transform(table("text", "('a a a a a')")), "5 tokens");

    Files.delete(folder.resolve("tokenizer.json"));
    assertRefused(() -> load(embedder()), INVALID_MODEL, folder + "/tokenizer.json is missing");
  }

  private OrtSparkModel.Builder embedder() {
    return OrtSparkModel.builder(folder.toString())
        .device(Fixtures.variable("ORTBIND_TEST_DEVICE"))
        .embeddingOption("normalize", "false");
  }
}
