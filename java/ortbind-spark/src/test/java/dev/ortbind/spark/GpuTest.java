package dev.ortbind.spark;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Spark's own GPU scheduling, on an executor with two simulated GPUs. */
@Tag("cuda-sim")
@Timeout(600)
class GpuTest {
  @Test
  void eachTaskRunsOnTheGpuThatSparkAssignedToIt(@TempDir Path folder) throws IOException {
    try (var cluster = new Cluster(1, 2, twoGpus(folder));
        var model = Fixtures.model("linear").batchSize(10).load(cluster.spark)) {
      // Two tasks that start together, of ten batches and of three.
      Dataset<Row> input =
          cluster.spark.range(0, 200, 1, 2).filter("id < 130").selectExpr("array(id, 1) as x");
      MapFunction<Row, String> tag = row -> assignedGpu() + " " + row.getList(1);

      List<String> rows = model.transform(input).map(tag, Encoders.STRING()).collectAsList();

      String busy = rows.getFirst().substring(0, 1);
      String other = busy.equals("0") ? "1" : "0";
      assertThat(rows).hasSize(130).startsWith(busy + " [3.0, 4.0]");
      assertThat(rows).endsWith(other + " [132.0, 262.0]");
      List<String> names =
          List.of("gemms:" + busy, "gemms:" + other, "device_to_host_bytes", "violations");
      assertThat(
              cluster
                  .spark
                  .createDataset(names, Encoders.STRING())
                  .repartition(1)
                  .map((MapFunction<String, String>) GpuTest::count, Encoders.STRING())
                  .collectAsList())
          .containsExactlyInAnyOrder(
              "gemms:" + busy + " 10",
              "gemms:" + other + " 3",
              "device_to_host_bytes " + 130 * 8,
              "violations 0");
      assertThat(cluster.loads().getFirst()).as("one load for each GPU").hasSize(2);
    }
  }

  private static Map<String, Object> twoGpus(Path folder) throws IOException {
    Path script = folder.resolve("discover");
    Files.writeString(script, "#!/bin/sh\necho '{\"name\":\"gpu\",\"addresses\":[\"0\",\"1\"]}'\n");
    assertThat(script.toFile().setExecutable(true)).isTrue();
    return Map.of(
        "spark.worker.resource.gpu.discoveryScript", script.toString(),
        "spark.worker.resource.gpu.amount", "2",
        "spark.executor.resource.gpu.amount", "2",
        "spark.executor.cores", "2",
        "spark.task.resource.gpu.amount", "1");
  }

  private static String assignedGpu() {
    return TaskContext.get().resources().apply("gpu").addresses()[0];
  }

  /** A line of the simulator's ledger in this process, after its name. */
  private static String count(String name) {
    try (Arena arena = Arena.ofConfined()) {
      Path library = Path.of(Fixtures.variable("ORTBIND_CUDA_SIM"));
      var symbol = SymbolLookup.libraryLookup(library, arena).find("cuda_sim_count").orElseThrow();
      MethodHandle count =
          Linker.nativeLinker().downcallHandle(symbol, FunctionDescriptor.of(JAVA_LONG, ADDRESS));
      return name
          + " "
          + (long)
              count.invokeExact(
                  arena
                      .allocate(name.length() + 1L)
                      .copyFrom(MemorySegment.ofArray(name.getBytes(US_ASCII))));
    } catch (Throwable failure) {
      throw new IllegalStateException("cannot read the simulator's ledger", failure);
    }
  }
}
