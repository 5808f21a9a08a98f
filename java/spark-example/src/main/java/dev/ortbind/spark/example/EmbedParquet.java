package dev.ortbind.spark.example;

import static org.apache.spark.sql.functions.array_repeat;
import static org.apache.spark.sql.functions.array_size;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.types.DataTypes.FloatType;
import static org.apache.spark.sql.types.DataTypes.LongType;
import static org.apache.spark.sql.types.DataTypes.createArrayType;

import dev.ortbind.spark.OrtSparkModel;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;
import scala.collection.Seq;

/** Adds to each row of a Parquet file the all-MiniLM-L6-v2 embedding of its column "text". */
public final class EmbedParquet {
  static final int WIDTH = 384;

  private EmbedParquet() {}

  /**
   * Takes the model's folder, with onnx/model.onnx and tokenizer.json, the input and the output.
   */
  public static void main(String[] arguments) throws IOException {
    if (arguments.length != 3) {
      System.err.println("usage: EmbedParquet MODEL_FOLDER INPUT.parquet OUTPUT.parquet");
      System.exit(2);
    }
    Path folder = Path.of(arguments[0]);
    try (SparkSession spark = SparkSession.builder().appName("embed").getOrCreate();
        OrtSparkModel model = load(spark, folder)) {
      Dataset<Row> sentences = spark.read().parquet(arguments[1]);
      embed(sentences, Tokenizer.ship(spark, folder), model).write().parquet(arguments[2]);
    }
  }

  static OrtSparkModel load(SparkSession spark, Path folder) {
    return OrtSparkModel.builder("file:" + folder.toAbsolutePath().resolve("onnx/model.onnx"))
        .padding("input_ids", 0)
        .padding("attention_mask", 0)
        .padding("token_type_ids", 0)
        .output("last_hidden_state", "states")
        .load(spark);
  }

  static Dataset<Row> embed(Dataset<Row> sentences, Tokenizer tokenizer, OrtSparkModel model) {
    UDF1<@Nullable String, long @Nullable []> encode =
        text -> text == null ? null : tokenizer.encode(text);
    UDF1<@Nullable Seq<Seq<Float>>, float @Nullable []> pool =
        states -> states == null ? null : pool(states);
    Column length = array_size(col("input_ids"));
    Dataset<Row> tokens =
        sentences
            .withColumn("input_ids", udf(encode, createArrayType(LongType)).apply(col("text")))
            .withColumn("attention_mask", array_repeat(lit(1), length))
            .withColumn("token_type_ids", array_repeat(lit(0), length));
    return model
        .transform(tokens)
        .withColumn("embedding", udf(pool, createArrayType(FloatType, false)).apply(col("states")))
        .drop("input_ids", "attention_mask", "token_type_ids", "states");
  }

  /** The direction of the mean of a sentence's tokens. Its padding is gone already. */
  private static float[] pool(Seq<Seq<Float>> states) {
    float[] sum = new float[WIDTH];
    for (Iterator<Seq<Float>> tokens = states.iterator(); tokens.hasNext(); ) {
      Seq<Float> token = tokens.next();
      for (int i = 0; i < WIDTH; i++) {
        sum[i] += token.apply(i);
      }
    }
    return normalize(sum);
  }

  static float[] normalize(float[] vector) {
    double squares = 0;
    for (float value : vector) {
      squares += value * value;
    }
    float length = (float) Math.sqrt(squares);
    for (int i = 0; i < vector.length; i++) {
      vector[i] /= length;
    }
    return vector;
  }
}
