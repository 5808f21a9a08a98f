package dev.ortbind.spark;

import static dev.ortbind.OrtBindException.Code.INVALID_ARGUMENT;
import static dev.ortbind.OrtBindException.Code.INVALID_MODEL;
import static dev.ortbind.OrtBindException.Code.UNKNOWN_NAME;
import static dev.ortbind.OrtBindException.Code.UNSUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ortbind.OrtNativeLibrary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.zip.CRC32;
import org.apache.spark.ml.Pipeline;
import org.apache.spark.ml.PipelineModel;
import org.apache.spark.ml.PipelineStage;
import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The stage of a pipeline. Of (a, b) the linear models make (a + 3b, 2a + 4b). */
@Tag("cpu")
class TransformerTest extends LocalTest {
  @Test
  void aSavedPipelineNeedsNoOtherFile(@TempDir Path folder) throws IOException {
    Path model = Files.copy(Fixtures.file("linear.onnx"), folder.resolve("my model.onnx"));
    Dataset<Row> input = range(1, "1d a", "2d b");
    try (var stage = new OrtTransformer().setModelPath(model.toString())) {
      stage.setInput("x", "pair").setVectorOutput("y", "scores");
      PipelineStage[] stages = {
        assembler("pair", "a", "b"), stage, assembler("all", "scores", "a")
      };
      new Pipeline().setStages(stages).fit(input).save(folder.resolve("saved").toString());
    }
    Files.delete(model);
    Path moved = Files.move(folder.resolve("saved"), folder.resolve("moved"));

    PipelineModel pipeline = PipelineModel.load(moved.toString());

    try (var stage = (OrtTransformer) pipeline.stages()[1]) {
      Dataset<Row> result = pipeline.transform(input);
      assertThat(result.first().<Object>getAs("all")).isEqualTo(Vectors.dense(7, 10, 1));
      assertThat(pipeline.transformSchema(input.schema()).apply("scores"))
          .isEqualTo(result.schema().apply("scores"));
      assertThat(stage.getOrDefault(stage.inputs())).isEqualTo(Map.of("x", "pair"));
    }
  }

  @Test
  void weightsAndOperatorsAreSavedEvenOverTheirOwnFolder(@TempDir Path folder) throws IOException {
    String path = folder.resolve("saved").toString();
    try (var first = transformer("external/linear").setExternalData("weights.bin")) {
      first.setCustomOpLibraries(Fixtures.variable("ORTBIND_TEST_OPERATORS")).save(path);
    }
    try (var second = OrtTransformer.load(path)) {
      second.setBatchSize(3).write().overwrite().save(path);
    }

    try (var third = OrtTransformer.load(path)) {
      assertThat(json(third.transform(ones()), "y")).containsExactly("[4.0,6.0]");
      assertThat(third.getOrDefault(third.batchSize())).isEqualTo(3);
      assertThat(third.getOrDefault(third.customOpLibraries())[0]).startsWith(path);
    }
  }

  @Test
  void version1OfTheFormatIsReadAndALaterOneIsRefused(@TempDir Path folder) throws IOException {
    writeVersion1(folder, "\"formatVersion\":1", "");
    try (var loaded = OrtTransformer.load(folder.toString())) {
      assertThat(loaded.uid()).isEqualTo("kept");
      assertThat(json(loaded.transform(ones()), "out")).containsExactly("[4.0,6.0]");
    }

    writeVersion1(folder, "\"formatVersion\":2", "");
    assertRefused(() -> OrtTransformer.load(folder.toString()), UNSUPPORTED, "version 2", "newer");
    writeVersion1(folder, "\"formatVersion\":1", ",\"novel\":1");
    assertRefused(() -> OrtTransformer.load(folder.toString()), UNSUPPORTED, "\"novel\"");
  }

  @Test
  void aLoadedStageKeepsItsModelWhateverBecomesOfItsFolder(@TempDir Path folder)
      throws IOException {
    String path = folder.resolve("pipeline").toString();
    try (var first = transformer("linear")) {
      new Pipeline().setStages(new PipelineStage[] {first}).fit(ones()).save(path);
    }
    PipelineModel pipeline = PipelineModel.load(path);
    try (var stage = (OrtTransformer) pipeline.stages()[0]) {
      stage.setBatchSize(8);
      pipeline.write().overwrite().save(path);

      byte[] another = Files.readAllBytes(Fixtures.file("linear_tokens.onnx"));
      Path model = Path.of(stage.getOrDefault(stage.modelPath()));
      Files.write(model, another);
      Files.delete(model.resolveSibling(".linear.onnx.crc"));
      assertThat(json(stage.setBatchSize(4).transform(ones()), "y")).containsExactly("[4.0,6.0]");
      stage.close();
      assertRefused(() -> stage.transform(ones()), INVALID_MODEL, "not as it was saved");
    }
  }

  @Test
  void mapsKeepTheirOrderAndTheirNumbers(@TempDir Path folder) throws IOException {
    try (var stage = transformer("linear_tokens").setPadding("x", Double.NEGATIVE_INFINITY)) {
      stage.setConfig("b", "1").setConfig("a", "2").write().overwrite().save(folder.toString());
    }
    try (var stage = OrtTransformer.load(folder.toString())) {
      assertThat(stage.getOrDefault(stage.config()).keySet()).containsExactly("b", "a");
      assertThat(stage.getOrDefault(stage.padding())).containsEntry("x", Double.NEGATIVE_INFINITY);
    }
  }

  @Test
  void theDeviceAndItsOptionsReachTheSession() {
    try (var stage = transformer("linear").setDevice("abacus")) {
      assertJobFails(stage.transform(ones()), "abacus");
    }
    try (var stage = transformer("linear").setDevice("cpu").setProviderOption("device_id", "1")) {
      assertJobFails(stage.transform(ones()), "device_id");
    }
  }

  @Test
  void aDamagedFolderIsRefused(@TempDir Path folder) throws IOException {
    String path = folder.toString();
    assertRefused(() -> OrtTransformer.load(path), INVALID_MODEL, path, "metadata");

    writeVersion1(folder, "\"formatVersion\":1", "");
    byte[] another = Files.readAllBytes(Fixtures.file("linear_four.onnx"));
    Files.write(folder.resolve("files/model/m.onnx"), another);
    assertRefused(() -> OrtTransformer.load(path), INVALID_MODEL, "m.onnx is not as it was saved");

    Files.writeString(folder.resolve("metadata/part-00000"), "{\"class\":");
    assertRefused(() -> OrtTransformer.load(path), INVALID_MODEL, path);
  }

  @Test
  void copiesShareAModelUntilTheirParametersDiffer() {
    try (var original = transformer("linear")) {
      assertThat(json(original.transform(ones()), "y")).containsExactly("[4.0,6.0]");
      long live = OrtNativeLibrary.liveObjects();

      OrtTransformer copy = original.copy(ParamMap.empty());
      assertThat(json(copy.transform(ones()), "y")).containsExactly("[4.0,6.0]");
      assertThat(OrtNativeLibrary.liveObjects()).isEqualTo(live);

      assertThat(copy.setOutput("y", "z").transform(ones()).columns()).containsExactly("x", "z");
      assertThat(original.transform(ones()).columns()).containsExactly("x", "y");
    }
  }

  @Test
  void mistakesAreRefusedWithTheSchema() {
    var schema = range(1, "id").schema();
    try (var linear = transformer("linear")) {
      assertRefused(() -> linear.transformSchema(schema), UNKNOWN_NAME, "\"x\"", "[id]");
      linear.setOutput("y", "a").setVectorOutput("y", "b");
      assertRefused(() -> linear.transformSchema(schema), INVALID_ARGUMENT, "both");
    }
    assertRefused(
        () -> new OrtTransformer().transformSchema(schema), INVALID_ARGUMENT, "modelPath");
  }

  /** Writes what the first release of the format wrote, without the code under test. */
  private static void writeVersion1(Path folder, String version, String more) throws IOException {
    byte[] model = Files.readAllBytes(Fixtures.file("linear.onnx"));
    var checksum = new CRC32();
    checksum.update(model);
    Files.write(Files.createDirectories(folder.resolve("files/model")).resolve("m.onnx"), model);
    Files.writeString(
        Files.createDirectories(folder.resolve("metadata")).resolve("part-00000"),
        """
        {"class":"dev.ortbind.spark.OrtTransformer","timestamp":0,"sparkVersion":"4.0.0",\
        "uid":"kept",%s,"paramMap":{"modelPath":"model/m.onnx","outputs":{"y":"out"}%s},\
        "defaultParamMap":{},"files":{"model/m.onnx":"%08x"}}
        """
            .formatted(version, more, checksum.getValue()));
  }

  private static OrtTransformer transformer(String model) {
    return new OrtTransformer().setModelPath(Fixtures.file(model + ".onnx").toString());
  }

  private static VectorAssembler assembler(String output, String... inputs) {
    return new VectorAssembler().setInputCols(inputs).setOutputCol(output);
  }

  private Dataset<Row> ones() {
    return table("x", "(array(1, 1))");
  }
}
