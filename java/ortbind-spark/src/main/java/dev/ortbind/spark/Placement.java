package dev.ortbind.spark;

import dev.ortbind.OrtBindException;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.resource.ResourceInformation;

/** Where a task runs its model, and the threads of the session that it shares there. */
record Placement(String device, int threads) {
  /** The device of a model that names none. */
  static final String ASSIGNED = "";

  private static final Set<String> GPU_PROVIDERS =
      Set.of("cuda", "tensorrt", "migraphx", "directml");

  static Placement of(String device, TaskContext task) {
    ResourceInformation gpus = task.resourcesJMap().get("gpu");
    int executorCores = SparkEnv.get().conf().getInt("spark.executor.cores", cores(task));
    List<String> addresses = gpus == null ? List.of() : List.of(gpus.addresses());
    return of(device, addresses, cores(task), executorCores);
  }

  static Placement of(String wanted, List<String> gpus, int taskCores, int executorCores) {
    String device = device(wanted, gpus);
    // A session has one pool, which its callers join, so each task adds all its cores but one.
    int tasks = device.equals("cpu") ? Math.max(1, executorCores / taskCores) : 1;
    return new Placement(device, 1 + tasks * (taskCores - 1));
  }

  /** How many tasks the executor runs at once. */
  static int taskSlots(TaskContext task) {
    SparkConf settings = SparkEnv.get().conf();
    String master = settings.get("spark.master", "");
    int cores = defaultCores(master, Runtime.getRuntime().availableProcessors());
    if (!master.startsWith("local[")) {
      cores = settings.getInt("spark.executor.cores", cores);
    }
    return Math.max(1, cores / cores(task));
  }

  /** Spark's own rule, for an executor that was given no number of cores. */
  static int defaultCores(String master, int ofMachine) {
    Matcher local = Pattern.compile("local\\[(\\d+).*").matcher(master);
    if (local.matches()) {
      return Integer.parseInt(local.group(1));
    }
    return master.startsWith("local[*") || master.startsWith("spark://") ? ofMachine : 1;
  }

  @SuppressWarnings("deprecation") // Spark 4.0 has no other call.
  private static int cores(TaskContext task) {
    return Math.max(1, task.cpus());
  }

  private static String device(String wanted, List<String> gpus) {
    boolean unnamed = wanted.equals(ASSIGNED);
    if (gpus.isEmpty()) {
      return unnamed ? "cpu" : wanted;
    }
    // On its own, auto would put every task on the first GPU.
    String provider = unnamed || wanted.equals("auto") ? "cuda" : wanted;
    if (!GPU_PROVIDERS.contains(provider)) {
      return provider;
    }
    String address = gpus.getFirst();
    if (!address.matches("\\d+")) {
      throw new OrtBindException(
          OrtBindException.Code.DEVICE_UNAVAILABLE,
          "Spark assigned the GPU \"%s\", which is not a number: its discovery script must list"
                  .formatted(address)
              + " the indexes of GPUs");
    }
    return provider + ":" + address;
  }
}
