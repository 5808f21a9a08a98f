package dev.ortbind.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import org.apache.spark.ml.attribute.AttributeGroup;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** MLlib's vectors, and decimals. Of (a, b) the model makes (a + 3b, 2a + 4b). */
class VectorsTest extends LocalTest {
  @Test
  void denseAndSparseVectorsGoInAndDenseOnesComeOut() {
    var sparse = Vectors.sparse(2, new int[] {1}, new double[] {5});
    Dataset<Row> input = column(SQLDataTypes.VectorType(), Vectors.dense(1, 2), null, sparse);

    Dataset<Row> result = load(model("linear").vectorOutput("y", "features")).transform(input);

    assertThat(result.collectAsList())
        .map(row -> row.get(1))
        .containsExactly(Vectors.dense(7, 10), null, Vectors.dense(15, 20));
    assertThat(AttributeGroup.fromStructField(result.schema().apply("features")).size())
        .isEqualTo(2);
  }

  @Test
  void vectorsOfTheOlderApiGoInToo() {
    var type = new org.apache.spark.mllib.linalg.VectorUDT();
    Dataset<Row> input = column(type, org.apache.spark.mllib.linalg.Vectors.dense(1, 2));

    assertThat(json(load(model("linear")).transform(input), "y")).containsExactly("[7.0,10.0]");
  }

  @Test
  void aVectorOfAnotherSizeFailsTheJob() {
    Dataset<Row> input = column(SQLDataTypes.VectorType(), Vectors.dense(1, 2, 3));

    assertJobFails(load(model("linear")).transform(input), "column \"x\"", "[3]");
  }

  @Test
  void decimalsFeedFloats() {
    Dataset<Row> input = table("x", "(array(0.5, -1.25)), (array(null, 1.00))");

    assertThat(json(load(model("linear")).transform(input), "y"))
        .containsExactly("[-3.25,-4.0]", "null");
  }

  private Dataset<Row> column(DataType type, @Nullable Object... values) {
    var rows = Arrays.stream(values).map(value -> RowFactory.create(new Object[] {value})).toList();
    return spark.createDataFrame(rows, new StructType().add("x", type));
  }
}
