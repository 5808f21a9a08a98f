package dev.ortbind.spark.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbedParquetTest {
  @Test
  void embeddingsEqualPythonsAndANullStaysNull(@TempDir Path folder) throws IOException {
    String input = folder.resolve("sentences.parquet").toString();
    String output = folder.resolve("embedded.parquet").toString();
    SparkSession writer = SparkSession.builder().getOrCreate();
    writer
        .read()
        .json(variable("ORTBIND_TEST_MINILM_REFERENCE"))
        .selectExpr("inline(array_append(concat(samples, awkward), null))")
        .write()
        .parquet(input);
    long count = writer.read().parquet(input).count();

    EmbedParquet.main(new String[] {variable("ORTBIND_TEST_MINILM"), input, output});

    try (SparkSession reader = SparkSession.builder().getOrCreate()) {
      List<Row> rows = reader.read().parquet(output).sort("text").collectAsList();
      assertThat(rows).hasSize((int) count).hasSizeGreaterThan(32);
      assertThat(rows.getFirst().schema().fieldNames())
          .containsExactly("text", "vector", "embedding");
      assertThat(rows.getFirst().isNullAt(2)).isTrue();
      rows.stream().skip(1).forEach(EmbedParquetTest::assertEqualsReference);
    }
  }

  private static void assertEqualsReference(Row row) {
    double[] expected = row.<Double>getList(1).stream().mapToDouble(x -> x).toArray();
    double[] found = row.<Float>getList(2).stream().mapToDouble(x -> x).toArray();
    assertThat(found).as(row.getString(0)).containsExactly(expected, within(1e-5));
  }

  private static String variable(String name) {
    return Objects.requireNonNull(System.getenv(name), name + " is not set: use ./dev test spark");
  }
}
