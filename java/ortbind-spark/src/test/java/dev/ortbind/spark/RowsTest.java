package dev.ortbind.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ortbind.OrtNativeLibrary;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How rows go through a model. Here it makes (a + 3b, 2a + 4b) of (a, b). */
class RowsTest extends LocalTest {
  private static final AtomicLong READ = new AtomicLong();

  @ParameterizedTest
  @ValueSource(strings = {"linear", "linear_fixed", "linear_four"})
  void everyRowGetsItsOwnResultInOrderWithAShortLastBatch(String name) {
    Dataset<Row> input = spark.range(0, 1003, 1, 3).selectExpr("id", "array(id, 1) as x");

    List<Row> rows = load(model(name).batchSize(10)).transform(input).collectAsList();

    assertThat(rows).hasSize(1003);
    for (int id = 0; id < rows.size(); id++) {
      assertThat(rows.get(id).getLong(0)).isEqualTo(id);
      assertThat(rows.get(id).<Float>getList(2)).containsExactly(id + 3f, 2f * id + 4);
    }
  }

  @Test
  void aNullAnywhereInARowsInputsGivesNullOutputs() {
    String rows =
        "(array(1, 1), array(1, 0)), (null, array(1, 0)), (array(1, 1), array(null, 0)),"
            + " (array(2, 2), array(0, 1))";

    Dataset<Row> result = load(model("linear_pair")).transform(table("a, b", rows));

    assertThat(json(result, "p")).containsExactly("[4.0,6.0]", "null", "null", "[8.0,12.0]");
    assertThat(json(result, "q")).containsExactly("[1.0,2.0]", "null", "null", "[3.0,4.0]");
  }

  @Test
  void partitionsWithNothingToRunLoadNoModel() {
    OrtSparkModel model = load(model("linear"));
    long live = OrtNativeLibrary.liveObjects();
    Dataset<Row> nulls = spark.range(0, 2, 1, 5).selectExpr("cast(null as array<float>) as x");

    assertThat(json(model.transform(nulls), "y")).containsExactly("null", "null");
    assertThat(model.transform(nulls.limit(0)).collectAsList()).isEmpty();
    assertThat(OrtNativeLibrary.liveObjects()).isEqualTo(live);
  }

  @Test
  @Tag("cpu")
  void otherColumnsKeepTheirValuesTypesAndMetadata() {
    Dataset<Row> input =
        range(
                3,
                "array(id, 1) as x",
                "named_struct('a', id, 'b', map('k', 1.25)) as `odd.name`",
                "timestamp'2024-02-29 01:02:03.456789' as twice",
                "if(id = 1, null, x'00ff') as twice")
            .withColumn("noted", functions.lit("é").as("noted", Metadata.fromJson("{\"a\":1}")));

    Dataset<Row> kept = load(model("linear")).transform(input).drop("y");

    assertThat(kept.schema()).isEqualTo(input.schema());
    assertThat(kept.collectAsList()).isEqualTo(input.collectAsList());
  }

  @Test
  void rowsStreamThroughTensorsThatAreAllocatedOnce() {
    READ.set(0);
    Dataset<Row> endless =
        range(Long.MAX_VALUE / 2, "array(id, 1) as x")
            .filter((FilterFunction<Row>) unused -> READ.incrementAndGet() > 0);
    Dataset<Row> result = load(model("linear").batchSize(10)).transform(endless);
    assertThat(result.takeAsList(1)).hasSize(1);
    assertThat(READ.getAndSet(0)).isEqualTo(8 * 10);

    long before = OrtNativeLibrary.allocations();
    assertThat(result.takeAsList(1)).hasSize(1);
    long forOneBatch = OrtNativeLibrary.allocations() - before;
    assertThat(result.takeAsList(1000)).hasSize(1000);

    // Each batch after the first adds only its result, and on a device the host's copy of that.
    int results = Fixtures.variable("ORTBIND_TEST_DEVICE").equals("cpu") ? 1 : 2;
    assertThat(OrtNativeLibrary.allocations() - before).isEqualTo(2 * forOneBatch + 99L * results);
  }

  @Test
  @Tag("cpu")
  void functionsBeforeAndAfterSeeOrdinaryRows() {
    float[] reused = {0, 1};
    MapFunction<Row, Row> before =
        row -> {
          reused[0] = row.<Long>getAs("id").floatValue();
          return RowFactory.create((Object) reused);
        };
    MapFunction<Row, Float> after = row -> row.<Float>getList(row.fieldIndex("y")).getFirst();
    Dataset<Row> input =
        range(3, "id").map(before, Encoders.row(StructType.fromDDL("x array<float>")));

    Dataset<Float> result = load(model("linear")).transform(input).map(after, Encoders.FLOAT());

    assertThat(result.collectAsList()).containsExactly(3f, 4f, 5f);
  }

  @Test
  @Tag("cpu")
  void aStreamingQueryIsTransformedToo(@TempDir Path folder) throws Exception {
    Dataset<Row> input = range(2, "array(id, 1) as x");
    input.write().json(folder.resolve("in").toString());
    Dataset<Row> stream =
        spark.readStream().schema(input.schema()).json(folder.resolve("in").toString());

    load(model("linear"))
        .transform(stream)
        .writeStream()
        .format("memory")
        .queryName("streamed")
        .option("checkpointLocation", folder.resolve("checkpoint").toString())
        .trigger(Trigger.AvailableNow())
        .start()
        .awaitTermination();

    assertThat(json(spark.table("streamed"), "y")).containsExactly("[3.0,4.0]", "[4.0,6.0]");
  }
}
