package dev.ortbind.spark;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtBindException;
import dev.ortbind.OrtBindException.Code;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * A model that adds its outputs to a DataFrame as columns.
 *
 * {@snippet :
 * try (var model = OrtSparkModel.builder("hdfs:///models/fraud.onnx").load(spark)) {
 *   model.transform(spark.read().parquet("payments")).write().parquet("scored");
 * }
 * }
 *
 * <p>The first axis of every input and output counts rows, and no row's results may depend on the
 * others in its batch. The model is broadcast once, and an executor loads it once for each device
 * that its tasks use.
 */
public final class OrtSparkModel implements AutoCloseable {
  /** Goes along with later jobs, since Spark has no call that reaches every executor. */
  private static final Set<UUID> CLOSED = ConcurrentHashMap.newKeySet();

  private final SparkContext context;
  private final ShippedModel model;
  private final Signature signature;

  private OrtSparkModel(SparkContext context, ShippedModel model, Signature signature) {
    this.context = context;
    this.model = model;
    this.signature = signature;
  }

  /** The settings of a model. Names of inputs and outputs are checked by {@link #load}. */
  public static final class Builder {
    private static final int DEFAULT_BATCH_SIZE = 32;

    private final String path;
    private final List<String> externalData = new ArrayList<>();
    private final List<String> libraries = new ArrayList<>();
    private final Map<String, String> inputColumns = new HashMap<>();
    private final Map<String, String> outputColumns = new LinkedHashMap<>();
    private final Map<String, Double> padding = new HashMap<>();
    private final Map<String, String> config = new HashMap<>();
    private final Map<String, String> providerOptions = new HashMap<>();
    private String device = Placement.ASSIGNED;
    private int batchSize = DEFAULT_BATCH_SIZE;

    private Builder(String path) {
      this.path = Objects.requireNonNull(path, "path");
    }

    /** Feeds an input from a column other than the one of its own name. */
    public Builder input(String input, String column) {
      inputColumns.put(input, Objects.requireNonNull(column, "column"));
      return this;
    }

    /** Adds an output as a column. If none is named, all are added under their own names. */
    public Builder output(String output, String column) {
      outputColumns.put(output, Objects.requireNonNull(column, "column"));
      return this;
    }

    /** Sets the most rows in one run, 32 by default. A model that fixes the number keeps it. */
    public Builder batchSize(int rows) {
      if (rows < 1) {
        throw new OrtBindException(
            Code.INVALID_ARGUMENT, "the batch size must be at least 1, not " + rows);
      }
      batchSize = rows;
      return this;
    }

    /**
     * Lets rows of different lengths share a batch, by filling the end of an input's second axis
     * with a value. Outputs are cut back to each row's length on the axes of the same name.
     *
     * <p>This is only right for a model that ignores the padding, as one with a mask does. Without
     * it, only rows of equal shape share a batch, which is right for every model.
     */
    public Builder padding(String input, double value) {
      padding.put(input, value);
      return this;
    }

    /**
     * Chooses the device. By default a task runs with CUDA on the GPU that Spark assigned to it, or
     * on the CPU if there is none. {@code cuda}, {@code tensorrt}, {@code migraphx} and {@code
     * directml} get the number of the assigned GPU, and {@code auto} is then CUDA on it. Any other
     * name is used as it is.
     */
    public Builder device(String device) {
      if (device.isBlank()) {
        throw new OrtBindException(Code.INVALID_ARGUMENT, "the name of the device is empty");
      }
      this.device = device;
      return this;
    }

    /** Ships a file of weights, named as in the model: relative to the model's folder. */
    public Builder externalData(String name) {
      externalData.add(Objects.requireNonNull(name, "name"));
      return this;
    }

    /** Ships a library of custom operators, which the driver loads too. */
    public Builder customOpLibrary(String path) {
      libraries.add(Objects.requireNonNull(path, "path"));
      return this;
    }

    /** Sets one of ONNX Runtime's session config entries on the executors. */
    public Builder config(String key, String value) {
      config.put(key, Objects.requireNonNull(value, "value"));
      return this;
    }

    /** Sets an option of the device's execution provider. */
    public Builder providerOption(String key, String value) {
      providerOptions.put(key, Objects.requireNonNull(value, "value"));
      return this;
    }

    /**
     * Reads the model, checks it on the driver's CPU and broadcasts it. Later changes to its files
     * have no effect.
     *
     * @throws OrtBindException if it cannot be read, or does not fit these settings or a table
     */
    public OrtSparkModel load(SparkSession spark) {
      SparkContext context = spark.sparkContext();
      var hadoop = spark.sessionState().newHadoopConf();
      try (var files = ModelFolder.fetch(hadoop, path, externalData, libraries)) {
        Signature signature;
        try (IoBindingSession session = files.inspect(path)) {
          signature = new Signature(session, inputColumns, outputColumns, padding, batchSize);
        }
        var model =
            new ShippedModel(
                UUID.randomUUID(),
                files.broadcast(context),
                device,
                Map.copyOf(config),
                Map.copyOf(providerOptions));
        return new OrtSparkModel(context, model, signature);
      }
    }
  }

  /** Starts the settings for a model at any path or URI that Spark's driver can read. */
  public static Builder builder(String path) {
    return new Builder(path);
  }

  /**
   * Returns the same rows, in the same order, with a column for each output. It is lazy, and works
   * on streams too. A row with a null anywhere in its inputs gets null outputs.
   *
   * @throws OrtBindException if the schema does not fit the model; no task has started by then
   */
  public Dataset<Row> transform(Dataset<?> rows) {
    if (CLOSED.contains(model.id())) {
      throw new IllegalStateException("this OrtSparkModel is closed");
    }
    String caseSensitive = rows.sparkSession().conf().get("spark.sql.caseSensitive");
    Plan plan = Plan.of(signature, rows.schema(), Boolean.parseBoolean(caseSensitive));
    var function = new RowStream.Factory(plan, model, Set.copyOf(CLOSED));
    return mapByPosition(rows, function, plan.schema());
  }

  /**
   * Drops the broadcast, so that DataFrames from {@link #transform} can no longer be computed. An
   * executor unloads the model before it runs one that is transformed later, or when it exits.
   */
  @Override
  public void close() {
    if (CLOSED.add(model.id())) {
      // In local mode the driver is the executor.
      ExecutorSessions.unload(Set.of(model.id()));
      // A stopped context has dropped its broadcasts already, and cannot be asked to.
      if (!context.isStopped()) {
        model.files().forEach(ShippedFile::destroy);
      }
    }
  }

  /** Names may repeat, which Spark cannot map over, and metadata is lost on the way. */
  private static Dataset<Row> mapByPosition(
      Dataset<?> rows, RowStream.Factory function, StructType schema) {
    var numbered = new StructType();
    var restored = new ArrayList<Column>();
    for (StructField field : schema.fields()) {
      String position = "_" + numbered.length();
      numbered = numbered.add(position, field.dataType(), field.nullable());
      restored.add(functions.col(position).as(field.name(), field.metadata()));
    }
    return rows.toDF(Arrays.copyOf(numbered.fieldNames(), rows.schema().length()))
        // Without a real projection here, Spark would pass on the very objects that an earlier
        // function made, whatever their classes, and even if it goes on to reuse them.
        .withColumn("unused", functions.lit(true))
        .mapPartitions(function, Encoders.row(numbered))
        .select(restored.toArray(Column[]::new));
  }
}
