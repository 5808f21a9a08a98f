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
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkContext;

/** A temporary copy of a model's files, there for as long as it takes to load or ship them. */
final class ModelFolder implements AutoCloseable {
  private static final String MODEL = "model/";
  private static final String LIBRARIES = "libraries/";

  private final Path root;
  private final List<String> names = new ArrayList<>(); // The model's own file comes first.

  private interface Filler {
    void fill(ModelFolder folder) throws IOException;
  }

  private ModelFolder(Path root) {
    this.root = root;
  }

  /** On the driver: copies the files from wherever Hadoop can read them. */
  static ModelFolder fetch(
      Configuration hadoop, String model, List<String> externalData, List<String> libraries) {
    var source = new org.apache.hadoop.fs.Path(model);
    return create(
        "cannot read the model " + model,
        folder -> {
          folder.copy(hadoop, source, MODEL + source.getName());
          for (String name : externalData) {
            requireInsideFolder(name);
            var weights = new org.apache.hadoop.fs.Path(source.getParent(), name);
            folder.copy(hadoop, weights, MODEL + name);
          }
          for (String path : libraries) {
            var library = new org.apache.hadoop.fs.Path(path);
            folder.copy(hadoop, library, LIBRARIES + library.getName());
          }
        });
  }

  /** On an executor: writes the broadcast files out. */
  static ModelFolder restore(List<ShippedFile> files) {
    return create(
        "cannot write the model to java.io.tmpdir",
        folder -> {
          for (ShippedFile file : files) {
            file.writeTo(folder.add(file.name()));
          }
        });
  }

  IoBindingSession.Builder sessionBuilder() {
    IoBindingSession.Builder builder = IoBindingSession.builder(root.resolve(names.getFirst()));
    for (String name : names) {
      if (name.startsWith(LIBRARIES)) {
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
