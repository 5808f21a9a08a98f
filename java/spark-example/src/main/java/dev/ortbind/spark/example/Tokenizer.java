package dev.ortbind.spark.example;

import ai.djl.huggingface.tokenizers.HuggingFaceTokenizer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;

/** A model's tokenizer.json as a broadcast, which each executor parses once. */
record Tokenizer(Broadcast<byte[]> json) implements Serializable {
  private static final Map<Long, HuggingFaceTokenizer> PARSED = new ConcurrentHashMap<>();

  // Keeps DJL from reporting its use, and from downloading a library where it sees a GPU.
  static {
    Map.of("OPT_OUT_TRACKING", "true", "ai.djl.offline", "true", "RUST_FLAVOR", "cpu")
        .forEach(System::setProperty);
  }

  static Tokenizer ship(SparkSession spark, Path folder) throws IOException {
    byte[] json = Files.readAllBytes(folder.resolve("tokenizer.json"));
    return new Tokenizer(JavaSparkContext.fromSparkContext(spark.sparkContext()).broadcast(json));
  }

  /** The ids of a text, between the start and end tokens, cut to the most that the model takes. */
  long[] encode(String text) {
    return PARSED.computeIfAbsent(json.id(), _ -> parse()).encode(text).getIds();
  }

  private HuggingFaceTokenizer parse() {
    try {
      return HuggingFaceTokenizer.newInstance(
          new ByteArrayInputStream(json.value()), Map.of("padding", "false", "maxLength", "512"));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
