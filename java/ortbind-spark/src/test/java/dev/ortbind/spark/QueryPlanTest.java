package dev.ortbind.spark;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ortbind.OrtNativeLibrary;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** That transform is part of a query as withColumn is. Of (a, b) it makes (a + 3b, 2a + 4b). */
@Tag("cpu")
class QueryPlanTest extends LocalTest {
  @Test
  void otherColumnsKeepTheirBytes() {
    Dataset<Row> input =
        range(
            1,
            "array(1, 2) x",
            "cast(x'436166e9' as string) latin",
            "date'1582-10-10' skipped",
            "timestamp'0001-01-01 00:00:00' early");

    Dataset<Row> result = load(model("linear")).transform(input);

    Row row = result.selectExpr("hex(latin)", "string(skipped)", "string(early)", "y[0]").first();
    assertThat(row.mkString("|")).isEqualTo("436166E9|1582-10-10|0001-01-01 00:00:00|7.0");
  }

  @Test
  void columnsOfTheInputStillResolve() {
    Dataset<Row> input = range(1, "array(1, 2) x", "5 c").alias("t");

    Dataset<Row> result = load(model("linear")).transform(input);

    assertThat(result.select(input.col("c"), col("t.c"), col("y").getItem(1)).first().mkString(" "))
        .isEqualTo("5 5 10.0");
  }

  @Test
  void aScanIsPrunedAndFilteredAndRowsKnowTheirFile(@TempDir Path folder) {
    String path = folder.resolve("table").toString();
    spark.range(0, 6, 1, 3).selectExpr("id", "array(id, 1) x", "'a' wide").write().parquet(path);
    Dataset<Row> table = spark.read().parquet(path);
    Dataset<Row> result = load(model("linear")).transform(table);

    Dataset<Row> some = result.where("id > 3 and y[0] < 8").select("y");
    assertThat(physicalPlan(some))
        .contains("GreaterThan(id,3)", "ReadSchema: struct<id:bigint,x:array<bigint>>")
        .containsOnlyOnce("OrtInference");
    assertThat(json(some, "y")).containsExactly("[7.0,12.0]");

    // One task reads all three files, and has reached the last when it gives the first row.
    spark.conf().set("spark.sql.files.minPartitionNum", 1);
    try {
      List<Row> files =
          result.selectExpr("input_file_name()", "_metadata.file_name", "y").collectAsList();
      assertThat(files)
          .hasSize(6)
          .allSatisfy(row -> assertThat(row.getString(0)).endsWith(row.getString(1)));
    } finally {
      spark.conf().unset("spark.sql.files.minPartitionNum");
    }
  }

  @Test
  void aLimitAfterASortTakesTheFirstRows() {
    Dataset<Row> sorted =
        spark.range(0, 100, 1, 4).selectExpr("id", "array(id, 1) x").orderBy(col("id").desc());
    Dataset<Row> result = load(model("linear")).transform(sorted).selectExpr("y[0] a");
    Map<Dataset<Row>, String> sums =
        Map.of(
            result.limit(2), "203.0",
            result.offset(1).limit(2), "201.0",
            result.limit(3).offset(2), "100.0",
            result.where("a < 50").limit(2), "97.0");

    sums.forEach(
        (first, sum) -> {
          // Not at the top of the plan, where Spark would read the partitions in their order.
          Dataset<Row> total = first.selectExpr("sum(a) total");
          assertThat(physicalPlan(total)).contains("TakeOrderedAndProject");
          assertThat(json(total, "total")).containsExactly(sum);
        });
  }

  @Test
  void aModelWhoseOutputsNobodyReadsIsNotLoaded() {
    Dataset<Row> result = load(model("linear")).transform(range(3, "id", "array(id, 1) x"));
    long live = OrtNativeLibrary.liveObjects();

    assertThat(result.count()).isEqualTo(3);
    assertThat(json(result, "id")).containsExactly("0", "1", "2");
    assertThat(OrtNativeLibrary.liveObjects()).isEqualTo(live);
  }

  @Test
  void aResultCanBeJoinedWithItselfAndCached() {
    Dataset<Row> result = load(model("linear")).transform(range(3, "id", "array(id, 1) x"));
    Dataset<Row> pairs =
        result
            .alias("a")
            .hint("merge")
            .join(result.alias("b"), col("a.id").plus(1).equalTo(col("b.id")))
            .selectExpr("a.y[0] * b.y[1] product");
    assertThat(json(pairs, "product")).containsExactlyInAnyOrder("18.0", "32.0");

    result.cache();
    try {
      Dataset<Row> cached = result.selectExpr("y[0] a");
      assertThat(physicalPlan(cached)).contains("InMemoryTableScan");
      assertThat(json(cached, "a")).containsExactly("3.0", "4.0", "5.0");
    } finally {
      result.unpersist();
    }
  }

  @Test
  void anotherSessionCanReadAResult() {
    Dataset<Row> input = range(3, "if(id = 1, null, array(id, 1.0)) x");
    load(model("linear").vectorOutput("y", "y"))
        .transform(input)
        .createOrReplaceGlobalTempView("v");

    Dataset<Row> seen = spark.newSession().table("global_temp.v").selectExpr("y");

    assertThat(seen.collectAsList())
        .map(row -> String.valueOf(row.get(0)))
        .containsExactly("[3.0,4.0]", "null", "[5.0,8.0]");
  }

  private static String physicalPlan(Dataset<Row> rows) {
    return rows.queryExecution().sparkPlan().toString();
  }
}
