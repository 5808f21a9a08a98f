package dev.ortbind.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ortbind.IoBindingSession;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** The files of a model, in a folder or on the class path. Their names are relative to it. */
abstract class ModelFolder {
  private static final String BYTE_ORDER_MARK = "\uFEFF";

  static ModelFolder of(Path folder) {
    return new OnDisk(Objects.requireNonNull(folder, "folder"));
  }

  static ModelFolder of(ClassLoader loader, String folder) {
    return new Resources(Objects.requireNonNull(loader, "loader"), folder.replaceAll("^/|/$", ""));
  }

  /** The last part of the folder's path. */
  abstract String name();

  /** Where a file is, for messages. */
  abstract String describe(String file);

  abstract boolean has(String file);

  abstract InputStream open(String file) throws IOException;

  abstract IoBindingSession.Builder newSession(String file) throws IOException;

  /** The ONNX files, as far as they can be listed. */
  abstract List<String> onnxFiles() throws IOException;

  void require(String file) {
    if (!has(file)) {
      throw Failures.invalidModel(describe(file) + " is missing");
    }
  }

  final String text(String file) {
    require(file);
    try (InputStream bytes = open(file)) {
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes.readAllBytes())).toString();
      return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
    } catch (CharacterCodingException failure) {
      throw Failures.causedBy(failure, Failures.damaged(describe(file), "it is not UTF-8"));
    } catch (IOException failure) {
      throw unreadable(file, failure);
    }
  }

  /** The settings in a JSON file, or none if there is no such file. */
  final Settings settings(String file) {
    return Settings.parse(describe(file), has(file) ? text(file) : "{}");
  }

  /** The first of the usual files that is there, or else the only ONNX file. */
  final String chooseOnnxFile(List<String> usual) {
    return usual.stream().filter(this::has).findFirst().orElseGet(() -> onlyOnnxFile(usual));
  }

  final IoBindingSession.Builder session(String file) {
    require(file);
    try {
      return newSession(file);
    } catch (IOException failure) {
      throw unreadable(file, failure);
    }
  }

  private String onlyOnnxFile(List<String> usual) {
    List<String> files;
    try {
      files = onnxFiles();
    } catch (IOException failure) {
      throw unreadable("", failure);
    }
    if (files.size() == 1) {
      return files.getFirst();
    }
    String problem =
        files.isEmpty()
            ? " has none of " + usual + ". Export the model to ONNX, or name its file"
            : " has several models, " + files + ". Choose one";
    throw Failures.invalidModel(describe("") + problem + " with onnxFile");
  }

  private RuntimeException unreadable(String file, IOException cause) {
    String message = describe(file) + " cannot be read: " + cause;
    return Failures.causedBy(cause, Failures.invalidModel(message));
  }

  private static final class OnDisk extends ModelFolder {
    private final Path folder;

    OnDisk(Path folder) {
      this.folder = folder;
    }

    @Override
    String name() {
      return Objects.toString(folder.toAbsolutePath().normalize().getFileName(), "model");
    }

    @Override
    String describe(String file) {
      return folder.resolve(file).toString();
    }

    @Override
    boolean has(String file) {
      // A broken link, as in a half-copied cache of the hub, is an error and not an absent setting.
      return Files.exists(folder.resolve(file), LinkOption.NOFOLLOW_LINKS);
    }

    @Override
    void require(String file) {
      if (!Files.isDirectory(folder)) {
        String problem = Files.exists(folder) ? " is a file, not a model's folder" : " is missing";
        throw Failures.invalidModel(folder + problem);
      }
      super.require(file);
    }

    @Override
    InputStream open(String file) throws IOException {
      return Files.newInputStream(folder.resolve(file));
    }

    @Override
    IoBindingSession.Builder newSession(String file) throws IOException {
      Path model = folder.resolve(file);
      return model.getFileSystem().equals(FileSystems.getDefault())
          ? IoBindingSession.builder(model)
          : IoBindingSession.builder(Files.readAllBytes(model));
    }

    @Override
    List<String> onnxFiles() throws IOException {
      try (Stream<Path> files = Files.walk(folder.toRealPath(), 2)) {
        return files
            .map(folder.toRealPath()::relativize)
            .map(Path::toString)
            .filter(file -> file.endsWith(".onnx"))
            .sorted()
            .toList();
      }
    }
  }

  private static final class Resources extends ModelFolder {
    private final ClassLoader loader;
    private final String folder;

    Resources(ClassLoader loader, String folder) {
      this.loader = loader;
      this.folder = folder;
    }

    @Override
    String name() {
      return folder.isEmpty() ? "model" : folder.substring(folder.lastIndexOf('/') + 1);
    }

    @Override
    String describe(String file) {
      return "classpath:" + resource(file);
    }

    @Override
    boolean has(String file) {
      return loader.getResource(resource(file)) != null;
    }

    @Override
    InputStream open(String file) throws IOException {
      return url(file).openStream();
    }

    @Override
    IoBindingSession.Builder newSession(String file) throws IOException {
      URL url = url(file);
      try {
        // As a path, so that external weights are found beside it.
        return url.getProtocol().equals("file")
            ? IoBindingSession.builder(Path.of(new URI(url.toString())))
            : IoBindingSession.builder(url);
      } catch (URISyntaxException failure) {
        throw new IOException(failure);
      }
    }

    @Override
    List<String> onnxFiles() {
      return List.of();
    }

    private URL url(String file) {
      return Objects.requireNonNull(loader.getResource(resource(file)));
    }

    private String resource(String file) {
      return folder.isEmpty() ? file : folder + "/" + file;
    }
  }
}
