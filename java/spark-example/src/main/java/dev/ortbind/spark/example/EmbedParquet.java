package dev.ortbind.spark.example;

import dev.ortbind.spark.OrtSparkModel;
import java.io.IOException;
import org.apache.spark.sql.SparkSession;

/** Adds to each row of a Parquet file the embedding of its column "text", by an OrtEmbedder. */
public final class EmbedParquet {
  private EmbedParquet() {}

  /** Takes the folder of an embedding model, the input and the output. */
  public static void main(String[] arguments) throws IOException {
    if (arguments.length != 3) {
      System.err.println("usage: EmbedParquet MODEL_FOLDER INPUT.parquet OUTPUT.parquet");
      System.exit(2);
    }
    try (SparkSession spark = SparkSession.builder().appName("embed").getOrCreate();
        OrtSparkModel model = OrtSparkModel.builder(arguments[0]).load(spark)) {
      model.transform(spark.read().parquet(arguments[1])).write().parquet(arguments[2]);
    }
  }
}
