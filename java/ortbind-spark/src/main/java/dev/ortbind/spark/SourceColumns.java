package dev.ortbind.spark;

import dev.ortbind.OrtBindException;
import dev.ortbind.OrtBindException.Code;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The columns of a DataFrame, looked up by name as its session does. */
record SourceColumns(StructType schema, boolean caseSensitive) {
  static SourceColumns of(StructType schema, SparkSession spark) {
    return new SourceColumns(
        schema, Boolean.parseBoolean(spark.conf().get("spark.sql.caseSensitive")));
  }

  /** The index of the column that feeds an input. */
  int find(String column, Object input) {
    List<Integer> found = indexesOf(column, schema);
    if (found.size() != 1) {
      throw new OrtBindException(
          Code.UNKNOWN_NAME,
          "input %s needs one column named \"%s\", but the columns are %s: choose one with"
                  .formatted(input, column, List.of(schema.fieldNames()))
              + " input(name, column)");
    }
    return found.getFirst();
  }

  /** Returns {@code added} with one more new column, which must have a name of its own. */
  StructType add(StructType added, StructField column, Object output) {
    if (!indexesOf(column.name(), schema).isEmpty() || !indexesOf(column.name(), added).isEmpty()) {
      throw new OrtBindException(
          Code.INVALID_ARGUMENT,
          "there is a column \"%s\" already: give output %s another with output(name, column)"
              .formatted(column.name(), output));
    }
    return added.add(column);
  }

  private List<Integer> indexesOf(String name, StructType columns) {
    String[] names = columns.fieldNames();
    return IntStream.range(0, names.length)
        .filter(i -> caseSensitive ? names[i].equals(name) : names[i].equalsIgnoreCase(name))
        .boxed()
        .toList();
  }
}
