package dev.ortbind.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/**
 * Spark's standalone master and workers on loopback, with executors that are child processes.
 *
 * <p>As in a real deployment, the executors start without ortbind and get it as application jars.
 */
final class Cluster implements AutoCloseable {
  private static final Path HOME = Path.of(Fixtures.variable("SPARK_HOME"));

  final SparkSession spark;

  Cluster(int executors, int cores, Map<String, Object> settings, String... moreJars)
      throws IOException {
    // A JVM can have only one context.
    SparkSession.getDefaultSession().foreach(Cluster::stop);
    List<String> jars = install();
    jars.addAll(List.of(moreJars));
    spark =
        Fixtures.spark("local-cluster[%d, %d, 512]".formatted(executors, cores))
            .config("spark.jars", String.join(",", jars))
            .config("spark.executor.memory", "512m")
            .config("spark.executor.extraJavaOptions", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
            .config("spark.cores.max", (long) executors * cores)
            .config("spark.scheduler.minRegisteredResourcesRatio", 1.0)
            .config("spark.scheduler.maxRegisteredResourcesWaitingTime", "5min")
            .config(settings)
            .getOrCreate();
  }

  /** For each executor that has run, the lines of its log that tell of loading a model. */
  List<List<String>> loads() throws IOException {
    var loads = new ArrayList<List<String>>();
    try (Stream<Path> files = Files.walk(HOME.resolve("work"))) {
      for (Path log : files.filter(file -> file.endsWith("stderr")).toList()) {
        loads.add(
            Files.readAllLines(log).stream()
                .filter(line -> line.contains("OrtSparkModel: Loaded"))
                .toList());
      }
    }
    return loads;
  }

  /** Kills an executor, which must be a child of this process, without any warning. */
  void kill(long pid) {
    ProcessHandle executor =
        ProcessHandle.current()
            .children()
            .filter(child -> child.pid() == pid)
            .findAny()
            .orElseThrow();
    assertThat(executor.destroyForcibly()).isTrue();
    executor.onExit().join();
  }

  @Override
  public void close() {
    spark.stop();
  }

  private static SparkSession stop(SparkSession session) {
    session.stop();
    return session;
  }

  /** Makes a Spark installation of the jars on the class path, and returns jars of its folders. */
  private static List<String> install() throws IOException {
    Files.createDirectories(HOME);
    try (Stream<Path> stale = Files.walk(HOME)) {
      stale.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
    }
    Path libraries = Files.createDirectories(HOME.resolve("jars"));
    var application = new ArrayList<String>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      Path path = Path.of(entry);
      if (entry.endsWith(".jar")) {
        Files.createSymbolicLink(libraries.resolve(path.getFileName()), path);
      } else if (!entry.isEmpty()) {
        String jar = HOME.resolve("application-" + application.size() + ".jar").toString();
        ToolProvider tool = ToolProvider.findFirst("jar").orElseThrow();
        assertThat(tool.run(System.out, System.err, "cf", jar, "-C", entry, "dev")).isZero();
        application.add(jar);
      }
    }
    return application;
  }
}
