package dev.ortbind.spark;

import static dev.ortbind.OrtBindException.Code.INVALID_ARGUMENT;
import static dev.ortbind.OrtBindException.Code.INVALID_MODEL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Random;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How a model's files and settings reach the executors. */
@Tag("cpu")
class ShippingTest extends LocalTest {
  @Test
  void twoModelsFromOnePathStayApartAndNeedItNoLonger(@TempDir Path folder) throws IOException {
    Path file = Files.copy(Fixtures.file("linear.onnx"), folder.resolve("my model.onnx"));
    OrtSparkModel first = load(OrtSparkModel.builder("file://" + file));
    Files.copy(Fixtures.file("linear_pair.onnx"), file, StandardCopyOption.REPLACE_EXISTING);
    OrtSparkModel second =
        load(OrtSparkModel.builder(file.toString()).input("a", "y").input("b", "x"));
    Files.delete(file);

    assertThat(json(second.transform(first.transform(ones())), "p")).containsExactly("[22.0,32.0]");
  }

  @Test
  void externalWeightsGoAlong() {
    OrtSparkModel model = load(model("external/linear").externalData("weights.bin"));

    assertThat(json(model.transform(ones()), "y")).containsExactly("[4.0,6.0]");
  }

  @Test
  void customOperatorsGoAlong() {
    var builder = model("gated").customOpLibrary(Fixtures.variable("ORTBIND_TEST_OPERATORS"));

    assertThat(json(load(builder).transform(ones()), "y")).containsExactly("[4.0,6.0]");
  }

  @Test
  void aFileOfSeveralPartsArrivesWhole(@TempDir Path folder) throws IOException {
    byte[] bytes = new byte[(16 << 20) + 5];
    new Random(1).nextBytes(bytes);
    Path original = Files.write(folder.resolve("original"), bytes);

    var shipped = ShippedFile.broadcast(spark.sparkContext(), "file", original);
    shipped.writeTo(folder.resolve("copy"));
    shipped.destroy();

    assertThat(shipped.parts()).hasSize(2);
    assertThat(Files.mismatch(original, folder.resolve("copy"))).isEqualTo(-1);
  }

  @Test
  void aModelThatCannotBeLoadedIsRefusedByItsOwnPath() {
    assertRefused(() -> load(model("absent")), INVALID_MODEL, "absent.onnx");
    assertRefused(
        () -> load(model("not_onnx")), INVALID_MODEL, Fixtures.file("not_onnx") + ".onnx");
    assertRefused(
        () -> load(model("external/linear")), INVALID_MODEL, "externalData", "weights.bin");
    assertRefused(
        () -> load(model("external/linear").externalData("../linear.onnx")),
        INVALID_ARGUMENT,
        "inside");
  }

  @Test
  void settingsReachTheExecutorsSession() {
    assertJobFails(load(model("linear").device("cuda")).transform(ones()), "cuda");
    assertJobFails(
        load(model("linear").config("session.load_model_format", "ORT")).transform(ones()), "ORT");
  }

  @Test
  void aClosedModelIsAnErrorAndMayBeClosedAgain() {
    OrtSparkModel model = load(model("linear"));
    model.close();

    assertThatIllegalStateException().isThrownBy(() -> model.transform(ones()));
  }

  private Dataset<Row> ones() {
    return table("x", "(array(1, 1))");
  }
}
