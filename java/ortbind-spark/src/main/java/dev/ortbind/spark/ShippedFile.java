package dev.ortbind.spark;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;

/**
 * A file as broadcasts. Unlike {@code SparkContext.addFile}, those can be dropped, and two models
 * may have files of one name.
 *
 * @param name its path in a {@link ModelFolder}
 * @param parts each small enough for an array, and for Spark to spill
 */
record ShippedFile(String name, List<Broadcast<byte[]>> parts) implements Serializable {
  private static final int PART_BYTES = 16 << 20;

  static ShippedFile broadcast(SparkContext context, String name, Path file) throws IOException {
    var spark = JavaSparkContext.fromSparkContext(context);
    var parts = new ArrayList<Broadcast<byte[]>>();
    try (InputStream in = Files.newInputStream(file)) {
      byte[] part = in.readNBytes(PART_BYTES);
      while (part.length > 0) {
        parts.add(spark.broadcast(part));
        part = in.readNBytes(PART_BYTES);
      }
    }
    return new ShippedFile(name, List.copyOf(parts));
  }

  void writeTo(Path file) throws IOException {
    try (OutputStream out = Files.newOutputStream(file)) {
      writeTo(out);
    }
  }

  void writeTo(OutputStream out) throws IOException {
    for (Broadcast<byte[]> part : parts) {
      out.write(part.value());
    }
  }

  void destroy() {
    parts.forEach(Broadcast::destroy);
  }
}
