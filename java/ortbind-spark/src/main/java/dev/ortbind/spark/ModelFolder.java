package dev.ortbind.spark;

import dev.ortbind.IoBindingSession;
import dev.ortbind.OrtBindException;
import dev.ortbind.OrtBindException.Code;
import dev.ortbind.OrtOptimization;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.spark.SparkContext;

/** A temporary copy of a model's files, there for as long as it takes to load or ship them. */
final class ModelFolder implements AutoCloseable {
  private static final String MODEL = "model/";
  private static final String LIBRARIES = "libraries/";

  private final Path root;
  private final List<String> names = new ArrayList<>(); // The model's own file comes first.
  private String entry = "";

  private interface Filler {
    void fill(ModelFolder folder) throws IOException;
  }

  private ModelFolder(Path root) {
    this.root = root;
  }

  /** On the driver: copies the files from wherever Hadoop can read them. */
  static ModelFolder fetch(
      Configuration hadoop,
      String model,
      Optional<String> onnxFile,
      List<String> externalData,
      List<String> libraries) {
    var source = new org.apache.hadoop.fs.Path(model);
    return create(
        "cannot read the model " + model,
        folder -> {
          folder.entry = MODEL + source.getName();
          boolean isFolder = source.getFileSystem(hadoop).getFileStatus(source).isDirectory();
          if (isFolder) {
            for (String name : embedderFiles(hadoop, source, onnxFile)) {
              folder.copy(
                  hadoop, new org.apache.hadoop.fs.Path(source, name), folder.entry + "/" + name);
            }
            Files.createDirectories(folder.resolve(folder.entry));
          } else {
            folder.copy(hadoop, source, folder.entry);
          }
          for (String name : externalData) {
            requireInsideFolder(name);
            var weights =
                new org.apache.hadoop.fs.Path(isFolder ? source : source.getParent(), name);
            String place = (isFolder ? folder.entry + "/" : MODEL) + name;
            if (!folder.names.contains(place)) {
              folder.copy(hadoop, weights, place);
            }
          }
          for (String path : libraries) {
            var library = new org.apache.hadoop.fs.Path(path);
            folder.copy(hadoop, library, LIBRARIES + library.getName());
          }
        });
  }

  /** Writes the broadcast files out. */
  static ModelFolder restore(ShippedModel model) {
    return create(
        "cannot write the model to java.io.tmpdir",
        folder -> {
          folder.entry = model.entry();
          for (ShippedFile file : model.files()) {
            file.writeTo(folder.add(file.name()));
          }
        });
  }

  static boolean isLibrary(String name) {
    return name.startsWith(LIBRARIES);
  }

  /** The name of the file or folder that the user gave. */
  String entry() {
    return entry;
  }

  Path resolve(String name) {
    return root.resolve(name);
  }

  IoBindingSession.Builder sessionBuilder() {
    return addLibraries(IoBindingSession.builder(resolve(names.getFirst())));
  }

  IoBindingSession.Builder addLibraries(IoBindingSession.Builder builder) {
    for (String name : names) {
      if (isLibrary(name)) {
        builder.customOpLibrary(root.resolve(name));
      }
    }
    return builder;
  }

  /** Opens the cheapest session that can say what the model takes and gives. */
  IoBindingSession inspect(String original) {
    try {
      return sessionBuilder().optimization(OrtOptimization.NONE).intraOpThreads(1).open();
    } catch (OrtBindException failure) {
      if (failure.code() != Code.INVALID_MODEL) {
        throw failure;
      }
      throw invalid(
          "cannot load the model %s (if it needs other files, name them with externalData or"
                  .formatted(original)
              + " customOpLibrary)",
          failure);
    }
  }

  List<ShippedFile> broadcast(SparkContext context) {
    var files = new ArrayList<ShippedFile>();
    try {
      for (String name : names) {
        files.add(ShippedFile.broadcast(context, name, root.resolve(name)));
      }
    } catch (IOException failure) {
      throw invalid("cannot broadcast the model", failure);
    }
    return List.copyOf(files);
  }

  /** Files that a session has mapped stay readable, or on Windows are left until the JVM exits. */
  @Override
  public void close() {
    try (Stream<Path> paths = Files.walk(root)) {
      List<File> files = paths.sorted(Comparator.reverseOrder()).map(Path::toFile).toList();
      files.forEach(File::delete);
      files.reversed().stream().filter(File::exists).forEach(File::deleteOnExit);
    } catch (IOException failure) {
      System.getLogger("dev.ortbind.spark")
          .log(System.Logger.Level.WARNING, "Cannot delete " + root, failure);
    }
  }

  /**
   * The settings in a model's folder, and its ONNX file with the weights that are named after it. A
   * folder from a hub also has other formats and variants, which may be gigabytes.
   */
  private static List<String> embedderFiles(
      Configuration hadoop, org.apache.hadoop.fs.Path folder, Optional<String> onnxFile)
      throws IOException {
    onnxFile.ifPresent(ModelFolder::requireInsideFolder);
    List<String> all = list(folder.getFileSystem(hadoop), folder, "");
    String wanted =
        onnxFile.orElse(
            all.stream().anyMatch(name -> name.matches("(onnx/)?model\\.onnx"))
                ? "model.onnx"
                : "");
    Pattern needed =
        Pattern.compile(
            ".*\\.json|"
                + (wanted.isEmpty() ? ".*\\.onnx" : "(onnx/)?" + Pattern.quote(wanted))
                + ".*");
    return all.stream().filter(needed.asMatchPredicate()).sorted().toList();
  }

  private static List<String> list(
      FileSystem system, org.apache.hadoop.fs.Path folder, String prefix) throws IOException {
    var found = new ArrayList<String>();
    for (FileStatus each : system.listStatus(folder, path -> !path.getName().startsWith("."))) {
      String name = prefix + each.getPath().getName();
      found.addAll(each.isDirectory() ? list(system, each.getPath(), name + "/") : List.of(name));
    }
    return found;
  }

  private static ModelFolder create(String onFailure, Filler filler) {
    try {
      var folder = new ModelFolder(Files.createTempDirectory("ortbind-model"));
      try {
        filler.fill(folder);
        return folder;
      } catch (IOException | RuntimeException | Error failure) {
        folder.close();
        throw failure;
      }
    } catch (IOException failure) {
      throw invalid(onFailure, failure);
    }
  }

  private void copy(Configuration hadoop, org.apache.hadoop.fs.Path source, String name)
      throws IOException {
    try (InputStream in = source.getFileSystem(hadoop).open(source)) {
      Files.copy(in, add(name));
    }
  }

  private Path add(String name) throws IOException {
    Path file = root.resolve(name);
    Files.createDirectories(file.getParent());
    names.add(name);
    return file;
  }

  private static void requireInsideFolder(String name) {
    Path path = Path.of(name);
    if (path.getRoot() != null || path.normalize().startsWith("..")) {
      throw new OrtBindException(
          Code.INVALID_ARGUMENT,
          "external data must be named relative to the model's folder, and inside it: " + name);
    }
  }

  private static OrtBindException invalid(String problem, Exception cause) {
    var failure = new OrtBindException(Code.INVALID_MODEL, problem + ": " + cause.getMessage());
    failure.initCause(cause);
    return failure;
  }
}
