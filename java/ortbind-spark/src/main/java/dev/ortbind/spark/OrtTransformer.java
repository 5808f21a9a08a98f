package dev.ortbind.spark;

import dev.ortbind.OrtBindException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.spark.SparkContext;
import org.apache.spark.ml.Transformer;
import org.apache.spark.ml.param.IntParam;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.param.StringArrayParam;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWritable;
import org.apache.spark.ml.util.MLWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * An {@link OrtSparkModel} as a stage of a Spark ML pipeline.
 *
 * {@snippet :
 * var encoder = new OrtTransformer().setModelPath("encoder.onnx").setVectorOutput("y", "features");
 * var pipeline = new Pipeline().setStages(new PipelineStage[] {encoder, new LogisticRegression()});
 * pipeline.fit(training).save("hdfs:///pipelines/churn");
 * }
 *
 * <p>Each parameter has the meaning of the like-named method of {@link OrtSparkModel.Builder}. The
 * model is read at its first use, and again only after {@link #close} or for other files. Saving
 * stores its files too.
 */
@SuppressWarnings("unchecked") // Scala's types, as Java sees them.
public final class OrtTransformer extends Transformer implements MLWritable, AutoCloseable {
  private static final long serialVersionUID = 1;

  private final String uid;
  private final Param<String> modelPath;
  private final Param<Map<String, String>> inputs;
  private final Param<Map<String, String>> outputs;
  private final Param<Map<String, String>> vectorOutputs;
  private final Param<Map<String, Double>> padding;
  private final IntParam batchSize;
  private final Param<String> device;
  private final StringArrayParam externalData;
  private final StringArrayParam customOpLibraries;
  private final Param<Map<String, String>> config;
  private final Param<Map<String, String>> providerOptions;
  private final Param<Map<String, String>> embeddingOptions;

  /** Shared with its copies, of which pipelines and cross-validation make many. */
  private transient @Nullable Map<Settings, OrtSparkModel> loaded;

  /** The check of the files that it was loaded from, for whenever they are read again. */
  private transient @Nullable Map<List<Object>, Consumer<ShippedModel>> checks;

  /** {@code files} are those of the parameters that say which files are read. */
  private record Settings(
      SparkContext context, List<Object> files, Map<String, String> parameters) {}

  /** A transformer that still needs {@link #setModelPath}. */
  public OrtTransformer() {
    this(Identifiable.randomUID("ortbind"));
  }

  /** The same with a given identifier. */
  public OrtTransformer(String uid) {
    this.uid = uid;
    modelPath =
        Parameters.create(
            this, "modelPath", "an ONNX file, or an embedding model's folder", String.class);
    inputs = texts("inputs", "for each input, its column if that has another name");
    outputs = texts("outputs", "for each output to add, its column");
    vectorOutputs = texts("vectorOutputs", "for each output to add as a vector, its column");
    padding = Parameters.create(this, "padding", "for each padded input, the value", Map.class);
    batchSize = new IntParam(this, "batchSize", "the most rows in one run");
    device = Parameters.create(this, "device", "where the model runs", String.class);
    externalData = new StringArrayParam(this, "externalData", "the model's files of weights");
    customOpLibraries = new StringArrayParam(this, "customOpLibraries", "libraries of operators");
    config = texts("config", "ONNX Runtime's session config entries");
    providerOptions = texts("providerOptions", "options of the device's execution provider");
    embeddingOptions = texts("embeddingOptions", "how text is embedded");
  }

  /** Loads what {@link #save} wrote. */
  public static OrtTransformer load(String path) {
    return read().load(path);
  }

  /** The reader that pipelines look for. */
  public static MLReader<OrtTransformer> read() {
    return new SavedTransformer.Reader();
  }

  @Override
  public MLWriter write() {
    return new SavedTransformer.Writer(this);
  }

  @Override
  public String uid() {
    return uid;
  }

  /** The path or URI of an ONNX file, or of an embedding model's folder. */
  public Param<String> modelPath() {
    return modelPath;
  }

  /** Sets {@link #modelPath}. */
  public OrtTransformer setModelPath(String path) {
    return with(modelPath, path);
  }

  /** For each input, its column if that has another name. */
  public Param<Map<String, String>> inputs() {
    return inputs;
  }

  /** Adds to {@link #inputs}. */
  public OrtTransformer setInput(String input, String column) {
    return put(inputs, input, column);
  }

  /** For each output to add, its column. With no outputs or vector outputs, all are added. */
  public Param<Map<String, String>> outputs() {
    return outputs;
  }

  /** Adds to {@link #outputs}. */
  public OrtTransformer setOutput(String output, String column) {
    return put(outputs, output, column);
  }

  /** For each output to add as a vector, its column. These follow the other outputs. */
  public Param<Map<String, String>> vectorOutputs() {
    return vectorOutputs;
  }

  /** Adds to {@link #vectorOutputs}. */
  public OrtTransformer setVectorOutput(String output, String column) {
    return put(vectorOutputs, output, column);
  }

  /** For each padded input, the value that fills it. */
  public Param<Map<String, Double>> padding() {
    return padding;
  }

  /** Adds to {@link #padding}. */
  public OrtTransformer setPadding(String input, double value) {
    return put(padding, input, value);
  }

  /** The most rows in one run. */
  public IntParam batchSize() {
    return batchSize;
  }

  /** Sets {@link #batchSize}. */
  public OrtTransformer setBatchSize(int rows) {
    return with(batchSize, rows);
  }

  /** Where the model runs. */
  public Param<String> device() {
    return device;
  }

  /** Sets {@link #device}. */
  public OrtTransformer setDevice(String name) {
    return with(device, name);
  }

  /** The model's files of weights, relative to its folder. */
  public StringArrayParam externalData() {
    return externalData;
  }

  /** Sets {@link #externalData}. */
  public OrtTransformer setExternalData(String... names) {
    return with(externalData, names.clone());
  }

  /** The paths of libraries of custom operators. */
  public StringArrayParam customOpLibraries() {
    return customOpLibraries;
  }

  /** Sets {@link #customOpLibraries}. */
  public OrtTransformer setCustomOpLibraries(String... paths) {
    return with(customOpLibraries, paths.clone());
  }

  /** ONNX Runtime's session config entries. */
  public Param<Map<String, String>> config() {
    return config;
  }

  /** Adds to {@link #config}. */
  public OrtTransformer setConfig(String key, String value) {
    return put(config, key, value);
  }

  /** Options of the device's execution provider. */
  public Param<Map<String, String>> providerOptions() {
    return providerOptions;
  }

  /** Adds to {@link #providerOptions}. */
  public OrtTransformer setProviderOption(String key, String value) {
    return put(providerOptions, key, value);
  }

  /** How text is embedded. */
  public Param<Map<String, String>> embeddingOptions() {
    return embeddingOptions;
  }

  /** Adds to {@link #embeddingOptions}. */
  public OrtTransformer setEmbeddingOption(String key, String value) {
    return put(embeddingOptions, key, value);
  }

  /** Does what {@link OrtSparkModel#transform} does. */
  @Override
  public Dataset<Row> transform(Dataset<?> rows) {
    return model(rows.sparkSession()).transform(rows);
  }

  /** Reads the model if need be, in the active session. */
  @Override
  public StructType transformSchema(StructType schema) {
    SparkSession spark = SparkSession.active();
    return model(spark).transformSchema(schema, spark);
  }

  @Override
  public OrtTransformer copy(ParamMap extra) {
    var copy = new OrtTransformer(uid);
    copy.loaded = loaded();
    copy.checks = checks;
    return copyValues(copy, extra);
  }

  /**
   * {@linkplain OrtSparkModel#close Closes} each model that this transformer or a copy of it has
   * read. A later use reads the model again.
   */
  @Override
  public void close() {
    Map<Settings, OrtSparkModel> models = loaded();
    synchronized (models) {
      models.values().forEach(OrtSparkModel::close);
      models.clear();
    }
  }

  /** The model for the present parameters. */
  OrtSparkModel model(SparkSession spark) {
    var settings = new Settings(spark.sparkContext(), files(), encodedParameters());
    Map<Settings, OrtSparkModel> models = loaded();
    synchronized (models) {
      return models.computeIfAbsent(settings, unused -> read(settings, spark, models));
    }
  }

  /** Has the files that the present parameters name checked whenever they are read. */
  void checkFiles(Consumer<ShippedModel> check) {
    checks = Map.of(files(), check);
  }

  /** Files are read once, as they may since have been replaced, or deleted to be saved over. */
  private OrtSparkModel read(
      Settings wanted, SparkSession spark, Map<Settings, OrtSparkModel> models) {
    for (Map.Entry<Settings, OrtSparkModel> other : models.entrySet()) {
      Settings known = other.getKey();
      if (known.context().equals(wanted.context()) && known.files().equals(wanted.files())) {
        return builder().load(spark, ModelFolder.restore(other.getValue().shipped()));
      }
    }
    OrtSparkModel model = builder().load(spark);
    try {
      if (checks != null) {
        checks.getOrDefault(wanted.files(), unchecked -> {}).accept(model.shipped());
      }
      return model;
    } catch (RuntimeException failure) {
      model.close();
      throw failure;
    }
  }

  private List<Object> files() {
    return List.of(
        get(modelPath),
        items(externalData),
        items(customOpLibraries),
        entries(embeddingOptions).getOrDefault(EmbeddingOptions.ONNX_FILE, ""));
  }

  /** The JSON of each parameter that is set, by its name. */
  Map<String, String> encodedParameters() {
    var encoded = new TreeMap<String, String>();
    for (Param<?> each : params()) {
      if (isSet(each)) {
        Param<Object> parameter = getParam(each.name());
        encoded.put(each.name(), SavedTransformer.encode(getOrDefault(parameter)));
      }
    }
    return encoded;
  }

  private OrtSparkModel.Builder builder() {
    if (!isSet(modelPath)) {
      throw invalid("the transformer has no model: set modelPath");
    }
    OrtSparkModel.Builder builder = OrtSparkModel.builder(getOrDefault(modelPath));
    for (String output : entries(vectorOutputs).keySet()) {
      if (entries(outputs).containsKey(output)) {
        throw invalid("output \"%s\" is in both outputs and vectorOutputs".formatted(output));
      }
    }
    entries(inputs).forEach(builder::input);
    entries(outputs).forEach(builder::output);
    entries(vectorOutputs).forEach(builder::vectorOutput);
    entries(padding).forEach(builder::padding);
    entries(config).forEach(builder::config);
    entries(providerOptions).forEach(builder::providerOption);
    entries(embeddingOptions).forEach(builder::embeddingOption);
    items(externalData).forEach(builder::externalData);
    items(customOpLibraries).forEach(builder::customOpLibrary);
    if (isSet(batchSize)) {
      builder.batchSize((Integer) getOrDefault(batchSize));
    }
    return isSet(device) ? builder.device(getOrDefault(device)) : builder;
  }

  private synchronized Map<Settings, OrtSparkModel> loaded() {
    if (loaded == null) {
      loaded = new LinkedHashMap<>();
    }
    return loaded;
  }

  private Param<Map<String, String>> texts(String name, String doc) {
    return Parameters.create(this, name, doc, Map.class);
  }

  private <V> Map<String, V> entries(Param<Map<String, V>> parameter) {
    return isSet(parameter) ? getOrDefault(parameter) : Map.of();
  }

  private List<String> items(StringArrayParam parameter) {
    return isSet(parameter) ? List.of(getOrDefault(parameter)) : List.of();
  }

  /** Copies share the map, so it is replaced and never changed. */
  private <V> OrtTransformer put(Param<Map<String, V>> parameter, String key, V value) {
    var entries = new LinkedHashMap<>(entries(parameter));
    entries.put(Objects.requireNonNull(key, "name"), Objects.requireNonNull(value, "value"));
    return with(parameter, entries);
  }

  private <T> OrtTransformer with(Param<T> parameter, T value) {
    set(parameter, Objects.requireNonNull(value, parameter.name()));
    return this;
  }

  private static OrtBindException invalid(String message) {
    return new OrtBindException(OrtBindException.Code.INVALID_ARGUMENT, message);
  }
}
