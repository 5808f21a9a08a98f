package dev.ortbind.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.ortbind.OrtBindException;
import dev.ortbind.OrtNativeLibrary;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Runs Spark in this process, on the device under test, and fails each test that leaks. */
abstract class LocalTest {
  // All these tests share one, unless a cluster has had to stop it in between.
  final SparkSession spark = Fixtures.spark("local[2]").getOrCreate();

  private final List<OrtSparkModel> models = new ArrayList<>();
  private long liveBefore;

  @BeforeEach
  final void countLiveObjects() {
    liveBefore = OrtNativeLibrary.liveObjects();
  }

  @AfterEach
  final void closeAndCheckForLeaks() {
    models.forEach(OrtSparkModel::close);
    assertThat(OrtNativeLibrary.liveObjects()).as("live objects").isEqualTo(liveBefore);
  }

  static OrtSparkModel.Builder model(String name) {
    return Fixtures.model(name).device(Fixtures.variable("ORTBIND_TEST_DEVICE"));
  }

  /** Loads a model that is closed when the test ends. */
  final OrtSparkModel load(OrtSparkModel.Builder builder) {
    models.add(builder.load(spark));
    return models.getLast();
  }

  /** One partition of rows in SQL, such as {@code table("x, y", "(1, 'a'), (2, 'b')")}. */
  final Dataset<Row> table(String columns, String rows) {
    return spark.sql("select * from values %s as t(%s)".formatted(rows, columns)).coalesce(1);
  }

  /** One partition of expressions over {@code id}, which counts from 0. */
  final Dataset<Row> range(long count, String... expressions) {
    return spark.range(0, count, 1, 1).selectExpr(expressions);
  }

  /** A column of each row as JSON, which is short to write an expectation in. */
  static List<String> json(Dataset<Row> rows, String column) {
    String start = "{\"" + column + "\":";
    return rows.select(column).collectAsList().stream()
        .map(Row::json)
        .map(text -> text.substring(start.length(), text.length() - 1))
        .toList();
  }

  /** The call itself throws, so no job has to run for it. */
  static void assertRefused(ThrowingCallable call, OrtBindException.Code code, String... words) {
    assertThat(catchThrowable(call))
        .hasMessageContainingAll(words)
        .isInstanceOfSatisfying(
            OrtBindException.class, refusal -> assertThat(refusal.code()).isEqualTo(code));
  }

  static void assertJobFails(Dataset<Row> rows, String... words) {
    assertThat(catchThrowable(rows::collectAsList))
        .cause()
        .isInstanceOf(OrtBindException.class)
        .hasMessageContainingAll(words);
  }
}
