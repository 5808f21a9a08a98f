package dev.ortbind.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ortbind.OrtBindException;
import dev.ortbind.OrtBindException.Code;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.ml.param.IntParam;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.StringArrayParam;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWriter;
import org.apache.spark.sql.SparkSession;

/**
 * The stored form of an {@link OrtTransformer}: a folder with the model's files under {@code
 * files}, and one line of JSON in {@code metadata/part-00000}.
 *
 * <p>That line has the keys that Spark reads from every stage, with paths relative to {@code
 * files}. It also has {@code formatVersion}, and in {@code files} the CRC-32 of each file.
 */
final class SavedTransformer {
  /** Raise it when an older reader would misread what is written, and keep reading the old. */
  static final int FORMAT_VERSION = 1;

  private static final String METADATA = "metadata/part-00000";
  private static final String FILES = "files";
  private static final JsonMapper JSON = new JsonMapper();

  private SavedTransformer() {}

  @SuppressWarnings("unchecked") // Scala's types, as Java sees them.
  static final class Writer extends MLWriter {
    private final OrtTransformer transformer;

    Writer(OrtTransformer transformer) {
      this.transformer = transformer;
    }

    @Override
    public void save(String path) throws IOException {
      // Overwriting deletes the folder, which may be where the model is read from.
      transformer.model(sparkSession());
      super.save(path);
    }

    @Override
    public void saveImpl(String path) {
      try {
        write(new Path(path), transformer.model(sparkSession()).shipped());
      } catch (IOException failure) {
        throw new UncheckedIOException("cannot save the transformer to " + path, failure);
      }
    }

    private void write(Path folder, ShippedModel model) throws IOException {
      FileSystem system = fileSystem(folder, sparkSession());
      ObjectNode metadata =
          JSON.createObjectNode()
              .put("class", OrtTransformer.class.getName())
              .put("timestamp", System.currentTimeMillis())
              .put("sparkVersion", sparkSession().version())
              .put("uid", transformer.uid())
              .put("formatVersion", FORMAT_VERSION);
      metadata.set("paramMap", parameters(model));
      metadata.putObject("defaultParamMap");
      ObjectNode checksums = metadata.putObject(FILES);
      for (ShippedFile file : model.files()) {
        checksums.put(file.name(), copy(file, system.create(stored(folder, file.name()))));
      }
      // Last, so that a save which was cut short cannot be loaded.
      try (OutputStream out = system.create(new Path(folder, METADATA))) {
        out.write((metadata + "\n").getBytes(UTF_8));
      }
    }

    private ObjectNode parameters(ShippedModel model) throws IOException {
      ObjectNode parameters = JSON.createObjectNode();
      for (Map.Entry<String, String> each : transformer.encodedParameters().entrySet()) {
        parameters.set(each.getKey(), JSON.readTree(each.getValue()));
      }
      parameters.put(transformer.modelPath().name(), model.entry());
      if (transformer.isSet(transformer.customOpLibraries())) {
        ArrayNode libraries = parameters.putArray(transformer.customOpLibraries().name());
        model.files().stream()
            .map(ShippedFile::name)
            .filter(ModelFolder::isLibrary)
            .forEach(libraries::add);
      }
      return parameters;
    }
  }

  @SuppressWarnings("unchecked") // Scala's types, as Java sees them.
  static final class Reader extends MLReader<OrtTransformer> {
    @Override
    public OrtTransformer load(String path) {
      var folder = new Path(path);
      try (InputStream in = fileSystem(folder, sparkSession()).open(new Path(folder, METADATA))) {
        return read(folder, JSON.readTree(in));
      } catch (IOException | IllegalArgumentException failure) {
        var refusal = refusal(Code.INVALID_MODEL, folder, String.valueOf(failure.getMessage()));
        refusal.initCause(failure);
        throw refusal;
      }
    }

    private OrtTransformer read(Path folder, JsonNode metadata) throws IOException {
      String type = metadata.required("class").asText();
      if (!type.equals(OrtTransformer.class.getName())) {
        throw refusal(Code.INVALID_MODEL, folder, "it holds a " + type);
      }
      JsonNode version = metadata.required("formatVersion");
      if (!version.isInt() || version.intValue() != FORMAT_VERSION) {
        throw refusal(
            Code.UNSUPPORTED,
            folder,
            "its format has version %s, and this ortbind reads only %d: use a newer ortbind"
                .formatted(version, FORMAT_VERSION));
      }
      var transformer = new OrtTransformer(metadata.required("uid").asText());
      for (Map.Entry<String, JsonNode> each : metadata.required("paramMap").properties()) {
        if (!transformer.hasParam(each.getKey())) {
          throw refusal(
              Code.UNSUPPORTED,
              folder,
              "it sets \"%s\", which this ortbind lacks: use a newer one".formatted(each.getKey()));
        }
        Param<Object> parameter = transformer.getParam(each.getKey());
        transformer.set(parameter, decode(transformer, parameter, each.getValue()));
      }
      resolvePaths(transformer, folder, metadata.required("paramMap"));
      JsonNode checksums = metadata.required(FILES);
      transformer.checkFiles(model -> requireIntact(model, checksums, folder));
      // Read now, since a pipeline that is saved over this folder deletes it first.
      transformer.model(sparkSession());
      return transformer;
    }

    private static void resolvePaths(OrtTransformer transformer, Path folder, JsonNode saved) {
      String model = saved.required(transformer.modelPath().name()).asText();
      transformer.setModelPath(stored(folder, model).toString());
      if (transformer.isSet(transformer.customOpLibraries())) {
        transformer.setCustomOpLibraries(
            Arrays.stream(transformer.getOrDefault(transformer.customOpLibraries()))
                .map(name -> stored(folder, name).toString())
                .toArray(String[]::new));
      }
    }

    /** A model with damaged weights, or without its pooling settings, would still run. */
    private static void requireIntact(ShippedModel model, JsonNode saved, Path folder) {
      ObjectNode found = JSON.createObjectNode();
      for (ShippedFile file : model.files()) {
        try {
          found.put(file.name(), copy(file, OutputStream.nullOutputStream()));
        } catch (IOException failure) {
          throw new UncheckedIOException(failure);
        }
      }
      for (JsonNode files : new JsonNode[] {saved, found}) {
        for (Map.Entry<String, JsonNode> file : files.properties()) {
          if (!saved.path(file.getKey()).equals(found.path(file.getKey()))) {
            String problem = "%s/%s is not as it was saved".formatted(FILES, file.getKey());
            throw refusal(Code.INVALID_MODEL, folder, problem);
          }
        }
      }
    }
  }

  /** The value of a parameter as JSON. Spark itself can encode no map. */
  static String encode(Object value) {
    return JSON.valueToTree(value).toString();
  }

  private static Object decode(OrtTransformer owner, Param<?> parameter, JsonNode value) {
    if (parameter instanceof IntParam || parameter instanceof StringArrayParam) {
      return parameter.jsonDecode(value.toString());
    }
    if (parameter.equals(owner.modelPath()) || parameter.equals(owner.device())) {
      return JSON.convertValue(value, String.class);
    }
    Class<?> values = parameter.equals(owner.padding()) ? Double.class : String.class;
    return JSON.convertValue(
        value, JSON.getTypeFactory().constructMapType(LinkedHashMap.class, String.class, values));
  }

  /** Writes a file, closes the stream and returns the checksum. */
  private static String copy(ShippedFile file, OutputStream target) throws IOException {
    try (var out = new CheckedOutputStream(target, new CRC32())) {
      file.writeTo(out);
      return "%08x".formatted(out.getChecksum().getValue());
    }
  }

  private static Path stored(Path folder, String name) {
    return new Path(folder, FILES + "/" + name);
  }

  private static FileSystem fileSystem(Path path, SparkSession spark) throws IOException {
    return path.getFileSystem(spark.sessionState().newHadoopConf());
  }

  private static OrtBindException refusal(Code code, Path folder, String problem) {
    return new OrtBindException(
        code, "cannot load an OrtTransformer from %s: %s".formatted(folder, problem));
  }
}
