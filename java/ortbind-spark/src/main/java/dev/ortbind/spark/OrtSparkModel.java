package dev.ortbind.spark;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtBindException;
import dev.ortbind.OrtBindException.Code;
import dev.ortbind.spark.internal.NewColumns;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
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
  private final ColumnMapping columns;

  private OrtSparkModel(SparkContext context, ShippedModel model, ColumnMapping columns) {
    this.context = context;
    this.model = model;
    this.columns = columns;
  }

  /** The settings of a model. Names of inputs and outputs are checked by {@link #load}. */
  public static final class Builder {
    private static final int DEFAULT_BATCH_SIZE = 32;

    private final String path;
    private final List<String> externalData = new ArrayList<>();
    private final List<String> libraries = new ArrayList<>();
    private final Map<String, String> inputColumns = new HashMap<>();
    private final Map<String, String> outputColumns = new LinkedHashMap<>();
    private final Set<String> vectorOutputs = new HashSet<>();
    private final Map<String, Double> padding = new HashMap<>();
    private final Map<String, String> config = new HashMap<>();
    private final Map<String, String> providerOptions = new HashMap<>();
    private final Map<String, String> embeddingOptions = new HashMap<>();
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
      vectorOutputs.remove(output);
      return this;
    }

    /** Like {@link #output}, as MLlib's dense vectors. It must have two axes and hold floats. */
    public Builder vectorOutput(String output, String column) {
      output(output, column);
      vectorOutputs.add(output);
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
     * Changes how an embedding model's folder is used. The keys {@code dimensions}, {@code
     * longText}, {@code maxTokens}, {@code normalize}, {@code onnxFile}, {@code output}, {@code
     * pooling} and {@code prompt} are the methods of {@code OrtEmbedder.Builder}. {@code kind} is
     * {@code query} or {@code document}, for the model's own prompt.
     */
    public Builder embeddingOption(String key, String value) {
      embeddingOptions.put(key, Objects.requireNonNull(value, "value"));
      return this;
    }

    /**
     * Reads the model, checks it on the driver's CPU and broadcasts it. Later changes to its files
     * have no effect.
     *
     * @throws OrtBindException if it cannot be read, or does not fit these settings or a table
     */
    public OrtSparkModel load(SparkSession spark) {
      var hadoop = spark.sessionState().newHadoopConf();
      var onnxFile = Optional.ofNullable(embeddingOptions.get(EmbeddingOptions.ONNX_FILE));
      return load(spark, ModelFolder.fetch(hadoop, path, onnxFile, externalData, libraries));
    }

    /** The same from files that have been read already, which it closes. */
    OrtSparkModel load(SparkSession spark, ModelFolder files) {
      SparkContext context = spark.sparkContext();
      try (files) {
        Path entry = files.resolve(files.entry());
        ColumnMapping columns =
            Files.isDirectory(entry) ? textColumns(entry) : tensorColumns(files);
        var model =
            new ShippedModel(
                UUID.randomUUID(),
                files.entry(),
                files.broadcast(context),
                device,
                Map.copyOf(config),
                Map.copyOf(providerOptions));
        return new OrtSparkModel(context, model, columns);
      }
    }

    private ColumnMapping tensorColumns(ModelFolder files) {
      if (!embeddingOptions.isEmpty()) {
        throw new OrtBindException(
            Code.INVALID_ARGUMENT, "embedding options are for a model's folder, not for " + path);
      }
      try (IoBindingSession session = files.inspect(path)) {
        var signature = new Signature(session, inputColumns, outputColumns, padding, batchSize);
        return new TensorColumns(signature, Set.copyOf(vectorOutputs));
      }
    }

    private ColumnMapping textColumns(Path folder) {
      if (!padding.isEmpty()) {
        throw new OrtBindException(Code.INVALID_ARGUMENT, "an embedding model pads by itself");
      }
      String text = TextColumns.column(inputColumns, TextColumns.INPUT);
      String embedding = TextColumns.column(outputColumns, TextColumns.OUTPUT);
      try {
        var options = new EmbeddingOptions(Map.copyOf(embeddingOptions));
        int dimensions = options.dimensions(folder);
        return new TextColumns(text, embedding, !vectorOutputs.isEmpty(), dimensions, options);
      } catch (NoClassDefFoundError missing) {
        throw new OrtBindException(
            Code.RUNTIME_UNAVAILABLE,
            "%s is a folder, and embedding text needs ortbind-text and its dependencies, but Spark"
                    .formatted(path)
                + " has no class "
                + missing.getMessage());
      } catch (OrtBindException failure) {
        // The user does not know the temporary copy.
        String message = String.valueOf(failure.getMessage()).replace(folder.toString(), path);
        throw new OrtBindException(failure.code(), message);
      }
    }
  }

  /**
   * Starts the settings for a model at any path or URI that Spark's driver can read. That is an
   * ONNX file, or the folder of an embedding model, whose input is {@code text} and whose output is
   * {@code embedding}.
   */
  public static Builder builder(String path) {
    return new Builder(path);
  }

  /**
   * Returns the same rows, in the same order, with a column for each output. It is lazy, and works
   * on streams too. A row with a null anywhere in its inputs gets null outputs.
   *
   * <p>As with {@code withColumn}, the other columns are untouched, and Spark can still prune them
   * and push down filters on them. Unlike there, an output never replaces a column.
   *
   * @throws OrtBindException if the schema does not fit the model; no task has started by then
   */
  public Dataset<Row> transform(Dataset<?> rows) {
    return plan(rows.schema(), rows.sparkSession()).addTo(rows);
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

  /** The schema that {@link #transform} would give. */
  StructType transformSchema(StructType schema, SparkSession spark) {
    StructType result = schema;
    for (StructField added : plan(schema, spark).schema().fields()) {
      result = result.add(added);
    }
    return result;
  }

  ShippedModel shipped() {
    return model;
  }

  private NewColumns plan(StructType schema, SparkSession spark) {
    if (CLOSED.contains(model.id())) {
      throw new IllegalStateException("this OrtSparkModel is closed");
    }
    return columns.plan(SourceColumns.of(schema, spark), model, Set.copyOf(CLOSED));
  }
}
