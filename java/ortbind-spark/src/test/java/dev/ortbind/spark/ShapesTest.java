package dev.ortbind.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Rows of different lengths. Each row of the output "batch" is the shape that it ran in. */
@Tag("kernels")
class ShapesTest extends LocalTest {
  private static final String RAGGED =
      "(array(1, 2, 3), array(1, 1, 1)), (array(5), array(1)), (array(7, 7, 7), array(1, 1, 0)),"
          + " (array(4, 4), array(1, 1))";

  @Test
  void withoutPaddingOnlyRowsOfOneShapeShareABatch() {
    Dataset<Row> result = load(model("table_of_tokens")).transform(table("ids, mask", RAGGED));

    assertThat(json(result, "running")).containsExactly("[1,3,6]", "[5]", "[7,14,21]", "[4,8]");
    assertThat(json(result, "batch")).containsExactly("[2,3]", "[1,1]", "[2,3]", "[1,2]");
  }

  @Test
  void paddedRowsShareABatchWithThoseNearestInLengthAndAreCutBack() {
    Dataset<Row> result = load(padded().batchSize(2)).transform(table("ids, mask", RAGGED));

    assertThat(json(result, "running")).containsExactly("[1,3,6]", "[5]", "[7,14,21]", "[4,8]");
    assertThat(json(result, "total")).containsExactly("6", "5", "14", "8");
    assertThat(json(result, "batch")).containsExactly("[2,3]", "[2,2]", "[2,3]", "[2,2]");
  }

  @Test
  void thePaddingIsTheValueThatWasAskedFor() {
    var unmasked = model("table_of_tokens").padding("ids", 100).padding("mask", 1);

    Dataset<Row> result = load(unmasked).transform(table("ids, mask", RAGGED));

    assertThat(json(result, "total")).containsExactly("6", "205", "14", "108");
  }

  @Test
  void reusedTensorsKeepNothingOfEarlierBatches() {
    String length = "cast(id * 7 % 23 + 1 as int)";
    Dataset<Row> input =
        range(
            500,
            "array_repeat(id, %s) as ids".formatted(length),
            "array_repeat(1, %s) as mask".formatted(length));

    List<Row> rows = load(padded().batchSize(3)).transform(input).collectAsList();

    assertThat(rows).hasSize(500);
    for (int id = 0; id < rows.size(); id++) {
      long value = id;
      long count = value * 7 % 23 + 1;
      List<Long> running = LongStream.rangeClosed(1, count).mapToObj(i -> i * value).toList();
      assertThat(rows.get(id).<Long>getList(2)).isEqualTo(running);
      assertThat(rows.get(id).getLong(3)).isEqualTo(count * value);
    }
  }

  @Test
  void aTaskThatRunsAgainMakesTheSameBatchesAndNoneIsTooLarge() {
    String length = "cast(id * 7 % 61 + 1 as int)";
    Dataset<Row> input =
        range(
            300,
            "array_repeat(id, %s) as ids".formatted(length),
            "array_repeat(1, %s) as mask".formatted(length));
    Dataset<Row> batches = load(padded().batchSize(7)).transform(input).select("batch");

    List<Row> first = batches.collectAsList();

    assertThat(first.stream().mapToLong(row -> row.<Long>getList(0).getFirst()).max()).hasValue(7);
    assertThat(batches.collectAsList()).isEqualTo(first);
    assertThat(batches.collectAsList()).isEqualTo(first);
  }

  @Test
  void anEmptyRowRunsAsOneTokenOfPaddingEvenAlone() {
    String empty = "(cast(array() as array<int>), cast(array() as array<int>))";

    Dataset<Row> result = load(padded()).transform(table("ids, mask", empty));

    assertThat(json(result, "running")).containsExactly("[]");
    assertThat(json(result, "total")).containsExactly("0");
    assertThat(json(result, "batch")).containsExactly("[1,1]");
  }

  @Test
  @Tag("cpu")
  void floatsCanBePaddedWithAnyValue() {
    for (double value : new double[] {Double.NaN, Double.NEGATIVE_INFINITY, -1e-9}) {
      OrtSparkModel model = load(model("table_of_grids").padding("x", value));

      assertThat(
              json(model.transform(table("x", "(array(1, 2, 3, 4, 5, 6)), (array(7, 8, 9))")), "y"))
          .containsExactly("[[1.0,4.0],[2.0,5.0],[3.0,6.0]]", "[[7.0],[8.0],[9.0]]");
    }
  }

  @Test
  @Tag("cpu")
  void aPaddedRowThatFailsFailsTheJobAndLeavesNoRequestOpen() {
    var encoder = model("encoder_wide").padding("input_ids", 0).padding("attention_mask", 0);
    String rows =
        "(array(1), array(1)), (array(1, 16), array(1, 1)), (array(1, 2, 3), array(1, 1, 1))";
    assertJobFails(load(encoder).transform(table("input_ids, attention_mask", rows)), "idx=16");

    OrtSparkModel bytes = load(model("table_of_bytes").padding("x", 0));
    assertJobFails(bytes.transform(table("x", "(array(1)), (array(2, 300))")), "\"x\"", "300");
  }

  @Test
  void nestedAndFlatArraysFeedTheSameInputAndAnyAxisIsCutBack() {
    OrtSparkModel model = load(model("table_of_grids").padding("x", 0));
    String nested = "(array(array(1, 2, 3), array(4, 5, 6))), (array(array(7, 8, 9))), (array())";
    String flat = "(array(1, 2, 3, 4, 5, 6)), (array(7, 8, 9)), (array())";

    for (String rows : List.of(nested, flat)) {
      assertThat(json(model.transform(table("x", rows)), "y"))
          .containsExactly("[[1.0,4.0],[2.0,5.0],[3.0,6.0]]", "[[7.0],[8.0],[9.0]]", "[[],[],[]]");
    }
  }

  @Test
  @Tag("cpu")
  void aRowThatDoesNotFitFailsTheJobAndNamesItsColumn() {
    OrtSparkModel grids = load(model("table_of_grids").input("x", "grid"));

    assertJobFails(
        grids.transform(table("grid", "(array(array(1, 2)))")), "\"grid\"", "[1, 2]", "height, 3]");
    assertJobFails(grids.transform(table("grid", "(array(1, 2, 3, 4))")), "4 elements");
    assertJobFails(
        grids.transform(table("grid", "(array(array(1, 2, 3), array(4)))")), "both 3 and 1");
    assertJobFails(
        load(padded()).transform(table("ids, mask", "(array(1, 2), array(1))")),
        "1 \"tokens\" in column \"mask\", but 2");
  }

  @Test
  @Tag("cpu")
  void anOutputWhoseFirstAxisTurnsOutNotToCountRowsFailsTheJob() {
    OrtSparkModel model = load(model("table_doubled"));

    assertJobFails(model.transform(table("x", "(array(1, 2, 3))")), "\"tall\"", "[2, 3]");
  }

  private static OrtSparkModel.Builder padded() {
    return model("table_of_tokens").padding("ids", 99).padding("mask", 0);
  }
}
