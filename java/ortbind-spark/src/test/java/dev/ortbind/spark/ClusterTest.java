package dev.ortbind.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ortbind.OrtNativeLibrary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Two executor processes against one process. The tests are steps in the life of one cluster. */
@Tag("cpu")
@Timeout(600)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterTest {
  private static final int ROWS = 6000;
  private static final long FATAL_ROW = 2500;

  private final List<Row> expected;
  private final Cluster cluster;
  private final OrtSparkModel model;

  ClusterTest() throws IOException {
    SparkSession local = Fixtures.spark("local[2]").getOrCreate();
    try (OrtSparkModel alone = load(local)) {
      expected = alone.transform(input(local, 1)).collectAsList();
    }
    // The executors must find ONNX Runtime in the official jar that comes with the job.
    Map<String, Object> settings =
        Map.of("spark.task.cpus", 2, "spark.executorEnv.ORTBIND_ONNXRUNTIME", "");
    cluster = new Cluster(2, 2, settings, Fixtures.variable("ORTBIND_TEST_OFFICIAL_JAR"));
    model = load(cluster.spark);
  }

  @AfterAll
  void stop() {
    cluster.close();
    model.close();
  }

  @Test
  @Order(1)
  void twoExecutorsGiveTheRowsOfOneProcessAndLoadTheModelOnceEach() throws IOException {
    for (int partitions : new int[] {6, 11}) {
      assertThat(model.transform(input(cluster.spark, partitions)).collectAsList())
          .isEqualTo(expected);
    }

    assertThat(expected).hasSize(ROWS);
    assertThat(expected.get(13).<Long>getList(3)).containsExactly(13L, 26L, 39L, 52L);
    assertThat(cluster.loads())
        .hasSize(2)
        .allSatisfy(
            log -> assertThat(log).singleElement().asString().endsWith("cpu with 2 threads"));
  }

  @Test
  @Order(2)
  void executorsUnloadAClosedModel() {
    try (OrtSparkModel first = load(cluster.spark)) {
      long[] withFirst = liveObjects(first);
      first.close();
      try (OrtSparkModel second = load(cluster.spark)) {
        assertThat(liveObjects(second)).isEqualTo(withFirst);
      }
    }
  }

  @Test
  @Order(3)
  void anExecutorThatIsKilledMidwayLosesAndRepeatsNoRow(@TempDir Path folder) throws Exception {
    Path pid = folder.resolve("pid");
    Dataset<Row> rows = model.transform(input(cluster.spark, 6)).filter(stallAt(pid.toString()));
    CompletableFuture<List<Row>> job = CompletableFuture.supplyAsync(rows::collectAsList);
    while (!Files.exists(pid) && !job.isDone()) {
      Thread.sleep(20);
    }

    cluster.kill(Long.parseLong(Files.readString(pid)));

    assertThat(job.get()).isEqualTo(expected);
  }

  /** Has the first attempt at one partition name its process halfway through, and wait there. */
  private static FilterFunction<Row> stallAt(String pidFile) {
    return row -> {
      if (row.getLong(0) == FATAL_ROW && TaskContext.get().attemptNumber() == 0) {
        Path draft = Path.of(pidFile + ".draft");
        Files.writeString(draft, Long.toString(ProcessHandle.current().pid()));
        Files.move(draft, Path.of(pidFile), StandardCopyOption.ATOMIC_MOVE);
        Thread.sleep(Duration.ofHours(1));
      }
      return true;
    };
  }

  /** What each of two tasks, which start together and so on both executors, finds alive. */
  private long[] liveObjects(OrtSparkModel running) {
    Dataset<Row> rows = cluster.spark.range(0, 2, 1, 2).selectExpr("array(1) ids", "array(1) mask");
    MapFunction<Row, Long> count = unused -> OrtNativeLibrary.liveObjects();
    return running.transform(rows).map(count, Encoders.LONG()).collectAsList().stream()
        .mapToLong(Long::longValue)
        .toArray();
  }

  private static OrtSparkModel load(SparkSession spark) {
    return Fixtures.model("table_of_tokens")
        .padding("ids", 99)
        .padding("mask", 0)
        .output("running", "running")
        .output("total", "total")
        .load(spark);
  }

  /** Rows of 1 to 10 tokens, and now and then a null. */
  private static Dataset<Row> input(SparkSession spark, int partitions) {
    return spark
        .range(0, ROWS, 1, partitions)
        .selectExpr(
            "id",
            "if(id % 97 = 0, null, array_repeat(id, int(id % 10 + 1))) as ids",
            "array_repeat(1, int(id % 10 + 1)) as mask");
  }
}
