package dev.ortbind.spark.example;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.types.DataTypes.FloatType;
import static org.apache.spark.sql.types.DataTypes.createArrayType;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.ortbind.spark.OrtSparkModel;
import dev.ortbind.text.OrtTokenizer;
import java.io.IOException;
import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.jspecify.annotations.Nullable;

/**
 * For {@code ./dev bench spark}: {@link EmbedParquet} against a UDF on the official binding, in
 * local mode. Both have one session of one thread, and go from Parquet to Parquet.
 */
public final class UdfRace {
  private static final int WIDTH = 384;
  private static final int WARM_UP_ROUNDS = 1;
  private static final float TOLERANCE = 1e-4f;

  private static @Nullable OrtSession official;
  private static @Nullable OrtTokenizer tokenizer;

  private UdfRace() {}

  /**
   * Takes the model's folder, JSON lines with an id and a text, a scratch folder and the number of
   * rounds. For each it prints "=", then the rows a second of ortbind and of the UDF.
   */
  public static void main(String[] arguments) throws IOException, OrtException {
    Path folder = Path.of(arguments[0]);
    String[] outputs = {arguments[2] + "/ortbind", arguments[2] + "/udf"};
    try (SparkSession spark = SparkSession.builder().getOrCreate();
        OrtSparkModel model = OrtSparkModel.builder(arguments[0]).load(spark);
        OrtTokenizer words = OrtTokenizer.open(folder);
        OrtSession session = openOfficial(folder)) {
      official = session;
      tokenizer = words;
      String input = arguments[2] + "/sentences";
      spark.read().json(arguments[1]).write().parquet(input);
      Dataset<Row> sentences = spark.read().parquet(input);
      List<Dataset<Row>> sides = List.of(model.transform(sentences), byUdf(sentences));
      long rows = sentences.count();
      for (int round = -WARM_UP_ROUNDS; round < Integer.parseInt(arguments[3]); round++) {
        double[] rates = new double[2];
        for (int turn = 0; turn < 2; turn++) {
          int side = Math.floorMod(round + turn, 2);
          long start = System.nanoTime();
          sides.get(side).write().mode("overwrite").parquet(outputs[side]);
          rates[side] = rows * 1e9 / (double) (System.nanoTime() - start);
        }
        if (round >= 0) {
          System.out.println("= " + rates[0] + " " + rates[1]);
        }
      }
      requireEqual(embeddings(spark, outputs[0]), embeddings(spark, outputs[1]), rows);
    }
  }

  private static OrtSession openOfficial(Path folder) throws OrtException {
    OrtEnvironment environment = OrtEnvironment.getEnvironment();
    try (var options = new OrtSession.SessionOptions()) {
      options.setIntraOpNumThreads(1);
      return environment.createSession(folder.resolve("onnx/model.onnx").toString(), options);
    }
  }

  private static Dataset<Row> byUdf(Dataset<Row> sentences) {
    UDF1<String, float[]> embed =
        text -> embed(Objects.requireNonNull(tokenizer).encodeForModel(text));
    return sentences.withColumn(
        "embedding", udf(embed, createArrayType(FloatType, false)).apply(col("text")));
  }

  /** Pools inside the UDF, so that only the embedding passes through Spark. */
  private static float[] embed(long[] tokens) throws OrtException {
    OrtEnvironment environment = OrtEnvironment.getEnvironment();
    long[] ones = new long[tokens.length];
    Arrays.fill(ones, 1);
    try (var ids = OnnxTensor.createTensor(environment, new long[][] {tokens});
        var mask = OnnxTensor.createTensor(environment, new long[][] {ones});
        var types = OnnxTensor.createTensor(environment, new long[1][tokens.length]);
        var result =
            Objects.requireNonNull(official)
                .run(Map.of("input_ids", ids, "attention_mask", mask, "token_type_ids", types))) {
      FloatBuffer states = ((OnnxTensor) result.get(0)).getFloatBuffer();
      float[] sum = new float[WIDTH];
      while (states.hasRemaining()) {
        for (int i = 0; i < sum.length; i++) {
          sum[i] += states.get();
        }
      }
      return normalize(sum);
    }
  }

  private static float[] normalize(float[] vector) {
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

  private static List<Float> embeddings(SparkSession spark, String file) {
    return spark.read().parquet(file).sort("id").select("embedding").collectAsList().stream()
        .flatMap(row -> row.<Float>getList(0).stream())
        .toList();
  }

  private static void requireEqual(List<Float> ours, List<Float> theirs, long rows) {
    boolean equal = ours.size() == rows * WIDTH && ours.size() == theirs.size();
    for (int i = 0; equal && i < ours.size(); i++) {
      equal = Math.abs(ours.get(i) - theirs.get(i)) <= TOLERANCE;
    }
    if (!equal) {
      throw new IllegalStateException("the two sides computed different embeddings");
    }
  }
}
