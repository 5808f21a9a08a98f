package dev.ortbind.spark;

import static dev.ortbind.OrtBindException.Code.TYPE_MISMATCH;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("cpu")
class TypesTest extends LocalTest {
  private record Case(String input, String sql, Object expected) {}

  private static final List<Case> CASES =
      List.of(
          new Case("float32", "0.1d", 0.1f),
          new Case("float64", "0.1d", 0.1),
          new Case("float16", "2049", 2048f),
          new Case("bfloat16", "-1.5f", -1.5f),
          new Case("bool", "true", true),
          new Case("string", "'東京'", "東京"),
          new Case("int8", "-128", Byte.MIN_VALUE),
          new Case("int16", "-32768l", Short.MIN_VALUE),
          new Case("int32", "-7y", -7),
          new Case("int64", "9223372036854775807", Long.MAX_VALUE),
          new Case("uint8", "255s", 255L),
          new Case("uint16", "65535", 65_535L),
          new Case("uint32", "4294967295", 4_294_967_295L),
          new Case("uint64", "9223372036854775807", Long.MAX_VALUE));

  @Test
  void scalarsOfEveryTypeGoInAndComeOut() {
    Row row = load(model("table_of_types")).transform(everyType()).first();

    for (Case each : CASES) {
      assertThat(row.<Object>getAs("out_" + each.input()))
          .as(each.input())
          .isEqualTo(each.expected());
    }
  }

  @Test
  void aNumberThatDoesNotFitFailsTheJob() {
    OrtSparkModel model = load(model("table_of_types").input("int8", "uint16"));

    assertJobFails(model.transform(everyType()), "column \"uint16\"", "input \"int8\"", "65535");
  }

  @Test
  void wholeDecimalsFeedIntegersExactly() {
    OrtSparkModel model = load(model("table_of_tokens").output("running", "sums"));
    String whole = "array(cast(%s as decimal(38, 0))) ids";

    Dataset<Row> odd = range(1, whole.formatted("9007199254740993"), "array(1) mask");
    assertThat(json(model.transform(odd), "sums")).containsExactly("[9007199254740993]");
    Dataset<Row> huge = range(1, whole.formatted("1e20"), "array(1) mask");
    assertJobFails(model.transform(huge), "column \"ids\"", "100000000000000000000");
    Dataset<Row> fraction = range(1, "array(1.5) ids", "array(1) mask");
    assertRefused(() -> model.transform(fraction), TYPE_MISMATCH, "int64", "cast");
  }

  @Test
  void onlyARowOfFloatsCanBeAVector() {
    assertRefused(
        () -> load(model("table_of_grids").vectorOutput("y", "y")), TYPE_MISMATCH, "two axes");
    assertRefused(
        () -> load(model("table_of_tokens").vectorOutput("running", "y")), TYPE_MISMATCH, "int64");
  }

  @Test
  void aStringColumnFeedsAnInputOfOneStringARow() {
    Dataset<Row> words = table("word", "('a'), (''), (null), ('é🙂')");

    Dataset<Row> result = load(model("table_of_words").batchSize(2)).transform(words);

    List<String> loud =
        result.selectExpr("loud[0]").collectAsList().stream().map(row -> row.getString(0)).toList();
    assertThat(loud).isEqualTo(Arrays.asList("a!", "!", null, "é🙂!"));
  }

  @Test
  void aBinaryColumnFeedsBytes() {
    OrtSparkModel model = load(model("table_of_bytes").padding("x", 255));

    Dataset<Row> result = model.transform(table("x", "(x'00ff80'), (x'07')"));

    assertThat(json(result, "y")).containsExactly("[0.0,255.0,128.0]", "[7.0]");
  }

  @Test
  void aClassifiersMapsBecomeAMapColumn() {
    Dataset<Row> input = table("x", "(array(1, 2)), (array(3, 4))");

    Dataset<Row> named = load(model("zipmap_strings")).transform(input);
    Dataset<Row> numbered = load(model("zipmap_integers")).transform(input);

    assertThat(json(named.selectExpr("scores['dog'] as dog"), "dog")).containsExactly("2.0", "4.0");
    assertThat(json(numbered.selectExpr("scores[10] as ten"), "ten")).containsExactly("1.0", "3.0");
  }

  private Dataset<Row> everyType() {
    return range(
        1, CASES.stream().map(each -> each.sql() + " as " + each.input()).toArray(String[]::new));
  }
}
