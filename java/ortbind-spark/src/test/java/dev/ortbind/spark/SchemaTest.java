package dev.ortbind.spark;

import static dev.ortbind.OrtBindException.Code.INVALID_ARGUMENT;
import static dev.ortbind.OrtBindException.Code.SHAPE_MISMATCH;
import static dev.ortbind.OrtBindException.Code.TYPE_MISMATCH;
import static dev.ortbind.OrtBindException.Code.UNKNOWN_NAME;
import static dev.ortbind.OrtBindException.Code.UNSUPPORTED;
import static org.assertj.core.api.Assertions.assertThat;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the driver decides and refuses. */
@Tag("cpu")
class SchemaTest extends LocalTest {
  @Test
  void namedOutputsAreAddedInTheirOrderAndColumnsIgnoreCase() {
    var builder = model("linear_pair").input("b", "other").output("q", "first").output("p", "next");

    Dataset<Row> result =
        load(builder).transform(range(1, "array(1, 0) as other", "array(0, 1) A"));

    assertThat(result.schema().simpleString())
        .isEqualTo("struct<other:array<int>,A:array<int>,first:array<float>,next:array<float>>");
    assertThat(json(result, "first")).containsExactly("[1.0,2.0]");
  }

  @Test
  void aMissingOrAmbiguousColumnIsRefused() {
    OrtSparkModel model = load(model("linear"));

    assertRefused(() -> model.transform(range(1, "id")), UNKNOWN_NAME, "\"x\"", "[id]");
    assertRefused(
        () -> model.transform(range(1, "array(1, 2) x", "array(1, 2) X")), UNKNOWN_NAME, "[x, X]");
  }

  @Test
  void aColumnOfTheWrongTypeOrDepthIsRefused() {
    OrtSparkModel linear = load(model("linear"));
    OrtSparkModel tokens = load(model("table_of_tokens"));

    assertRefused(
        () -> linear.transform(range(1, "array('a') x")),
        TYPE_MISMATCH,
        "array<string>",
        "float32[n, 2]");
    assertRefused(
        () -> tokens.transform(range(1, "array(1d) ids", "array(1) mask")), TYPE_MISMATCH, "int64");
    assertRefused(() -> linear.transform(range(1, "1 x")), SHAPE_MISMATCH, "\"x\" is int");
    assertRefused(() -> linear.transform(range(1, "array(array(1)) x")), SHAPE_MISMATCH, "not 2");
  }

  @Test
  void anOutputNeverReplacesAColumn() {
    OrtSparkModel model = load(model("linear"));

    assertRefused(
        () -> model.transform(range(1, "array(1, 2) x", "1 Y")), INVALID_ARGUMENT, "\"y\" already");
  }

  @Test
  void unknownNamesListTheKnownOnes() {
    assertRefused(() -> load(model("linear_pair").input("c", "c")), UNKNOWN_NAME, "[a, b]");
    assertRefused(() -> load(model("linear_pair").padding("c", 0)), UNKNOWN_NAME, "[a, b]");
    assertRefused(() -> load(model("linear_pair").output("r", "r")), UNKNOWN_NAME, "[p, q]");
  }

  @Test
  void aModelWithoutARowAxisIsRefused() {
    assertRefused(() -> load(model("identity")), UNSUPPORTED, "input \"x\"", "known rank");
    assertRefused(() -> load(model("slow")), UNSUPPORTED, "input \"steps\"");
    assertRefused(() -> load(model("passthrough")), UNSUPPORTED, "output \"w\"");
    assertRefused(() -> model("linear").batchSize(0), INVALID_ARGUMENT, "at least 1");
  }

  @Test
  void paddingThatCouldChangeResultsIsRefused() {
    assertRefused(
        () -> load(model("table_of_tokens").padding("ids", 0)), INVALID_ARGUMENT, "\"mask\"");
    assertRefused(() -> load(model("table_doubled").padding("x", 0)), INVALID_ARGUMENT, "\"wide\"");
    assertRefused(() -> load(model("linear").padding("x", 0)), INVALID_ARGUMENT, "second axis");
    assertRefused(() -> load(model("table_of_bytes").padding("x", 0.5)), INVALID_ARGUMENT, "0.5");
    assertRefused(() -> load(model("table_of_bytes").padding("x", 256)), INVALID_ARGUMENT, "256");
  }
}
