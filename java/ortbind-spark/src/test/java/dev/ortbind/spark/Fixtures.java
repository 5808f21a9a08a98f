package dev.ortbind.spark;

import java.nio.file.Path;
import java.util.Objects;
import org.apache.spark.sql.SparkSession;

/** What {@code ./dev test spark} provides. */
final class Fixtures {
  private Fixtures() {}

  static String variable(String name) {
    return Objects.requireNonNull(System.getenv(name), name + " is not set: use ./dev test spark");
  }

  static Path file(String name) {
    return Path.of(variable("ORTBIND_TEST_MODELS"), name);
  }

  /** A test model that runs wherever Spark puts it. */
  static OrtSparkModel.Builder model(String name) {
    return OrtSparkModel.builder(file(name + ".onnx").toString());
  }

  /** A Spark that cannot be reached from another machine. */
  static SparkSession.Builder spark(String master) {
    return SparkSession.builder()
        .master(master)
        .config("spark.ui.enabled", false)
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.sql.shuffle.partitions", 2);
  }
}
